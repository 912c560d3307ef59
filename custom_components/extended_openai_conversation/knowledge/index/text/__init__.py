"""Turn a text into the passages and terms that the index holds."""
