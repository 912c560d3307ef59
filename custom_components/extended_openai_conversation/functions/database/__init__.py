"""Run the queries of the `sqlite` type."""
