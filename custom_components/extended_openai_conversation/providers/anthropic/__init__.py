"""Anthropic's Messages API."""

ANTHROPIC_URL = "https://api.anthropic.com"
