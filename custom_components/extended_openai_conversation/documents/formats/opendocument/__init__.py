"""OpenDocument files. Their spreadsheets are read in `sheets/`."""
