"""One turn of a conversation or task: prompt, history and the tool loop."""

from .agent import Agent
from .answer import async_answer
from .event import finished_data
from .model import Model
from .task import async_look, async_run_task

__all__ = [
    "Agent",
    "Model",
    "async_answer",
    "async_look",
    "async_run_task",
    "finished_data",
]
