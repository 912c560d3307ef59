"""Tell a model what files there are, so that its first call is the right one."""

from .overview import Overview
from .wording import INSTRUCTION, MAX_CHARS

__all__ = ["INSTRUCTION", "MAX_CHARS", "Overview"]
