"""How content is written: GitHub-flavoured Markdown, one construct a file."""
