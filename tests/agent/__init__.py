"""Tests of one conversation turn."""
