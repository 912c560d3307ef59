"""Questions about all lines or all rows: grep, and SQL over tables."""
