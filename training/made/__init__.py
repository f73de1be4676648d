"""Model-made pages, for what the corpus lacks. Their labels are known by construction."""
