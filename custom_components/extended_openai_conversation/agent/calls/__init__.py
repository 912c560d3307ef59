"""Offer tools to the model, and run the calls that it makes."""
