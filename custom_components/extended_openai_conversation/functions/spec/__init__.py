"""Parse function specs and check their arguments."""
