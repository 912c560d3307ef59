"""Tests of the sidebar page's endpoints."""
