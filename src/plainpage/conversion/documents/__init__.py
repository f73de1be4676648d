"""Documents other than web pages."""
