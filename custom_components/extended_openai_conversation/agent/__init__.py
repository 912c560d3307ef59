"""One turn of a conversation or task: prompt, history and the tool loop."""

from .agent import Agent
from .answer import async_answer
from .model import Model
from .task import async_run_task

__all__ = ["Agent", "Model", "async_answer", "async_run_task"]
