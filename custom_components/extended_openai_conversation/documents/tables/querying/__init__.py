"""Run a model's SQL on the tables that are loaded."""
