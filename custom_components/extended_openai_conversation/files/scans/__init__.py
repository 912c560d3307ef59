"""Have scans and photos recognised on this machine, each page once."""
