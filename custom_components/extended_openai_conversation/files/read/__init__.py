"""Read and list files, in pages."""
