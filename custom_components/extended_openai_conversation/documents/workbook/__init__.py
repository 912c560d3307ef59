"""The three kinds of workbook, and how their cells are shown."""
