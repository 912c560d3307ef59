"""What a person gets to see or hear of a reply, or of its failure."""
