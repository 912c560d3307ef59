"""OpenDocument text and slides."""
