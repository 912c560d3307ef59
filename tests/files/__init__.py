"""Tests of the guard and the reader."""

SECRET = "the content that must stay hidden"
