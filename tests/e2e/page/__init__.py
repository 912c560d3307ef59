"""Tests of the sidebar page."""
