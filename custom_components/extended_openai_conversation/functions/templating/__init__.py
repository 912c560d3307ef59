"""Compile and render the templates in a spec or prompt."""
