"""Change files, keeping their earlier versions."""
