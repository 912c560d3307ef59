"""Decide which local paths a caller may use."""
