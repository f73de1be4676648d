"""The only way out: every connection to a URL that a caller or a page supplied is made here."""
