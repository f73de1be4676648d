"""The wire forms of hosted readers: translations to our Options, and from our Page."""
