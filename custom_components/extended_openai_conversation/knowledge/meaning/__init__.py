"""Match by meaning, with the vectors of an embedding model."""
