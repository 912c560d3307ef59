"""What every built-in tool is."""

from typing import ClassVar

from ..functions.base import Function
from ..functions.spec.parameters import JsonSchema


class Builtin(Function):
    """A tool written in Python. Its words go with every request, so they are few."""

    description: ClassVar[str]
    properties: ClassVar[dict[str, JsonSchema]]
    required: ClassVar[tuple[str, ...]] = ()

    def __init__(self) -> None:
        """Take no settings."""
        super().__init__({})

    @property
    def parameters(self) -> JsonSchema:
        """Return the schema of the arguments."""
        required = {"required": list(self.required)} if self.required else {}
        return {"properties": self.properties, **required}


def text(description: str) -> JsonSchema:
    """Return the schema of an argument that is text."""
    return {"type": "string", "description": description}
