"""Find the lines that match a model's pattern, in text of any size."""
