"""The processes in which untrusted documents are parsed."""
