"""Check and run the commands of the `bash` type."""
