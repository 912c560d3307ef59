"""File formats. Nothing in this package imports Home Assistant."""
