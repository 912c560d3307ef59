"""Build the search index and keep it in step with the files."""
