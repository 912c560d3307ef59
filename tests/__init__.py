"""Tests of the Extended OpenAI Conversation integration."""
