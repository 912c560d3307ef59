"""The sidebar page, where administrators look after the files."""
