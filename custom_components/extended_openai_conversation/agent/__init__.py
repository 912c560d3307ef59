"""One turn of a conversation: prompt, history and the tool loop."""

from .agent import Agent

__all__ = ["Agent"]
