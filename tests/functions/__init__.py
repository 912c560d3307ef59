"""Tests of function specs."""
