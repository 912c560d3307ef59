"""Load a CSV or a workbook into SQLite, and run a model's SELECT on it."""
