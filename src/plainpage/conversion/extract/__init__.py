"""What is content: the choice of blocks, the page's metadata, and the verdict on the whole."""
