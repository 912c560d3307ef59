"""Fetch the local models, for tests that then run without a network."""

from . import fetch_local_model, fetch_vision_model

fetch_local_model()
fetch_local_model(tiny=True)
fetch_vision_model()
