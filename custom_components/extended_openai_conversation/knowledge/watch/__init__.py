"""Notice which files come, change and go."""
