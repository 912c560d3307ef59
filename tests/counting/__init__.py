"""grep_files and query_table."""
