"""What every function type is given and has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import jinja2

from homeassistant.core import HomeAssistant

from ..documents.model import Picture
from ..files import Caller

if TYPE_CHECKING:
    from .templates import Templates

type Variables = Mapping[str, Any]


class FunctionError(Exception):
    """A failure that ends a call. Its text goes to the model."""


@dataclass(slots=True)
class Call:
    """One call of a tool."""

    hass: HomeAssistant
    caller: Caller
    pictures: list[Picture] = field(default_factory=list)


class Function(ABC):
    """The `function` part of a spec. It is built in the executor."""

    def __init__(self, config: dict[str, Any]) -> None:
        """Keep the validated keys."""
        self.config = config

    @classmethod
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        """Return the schema of this type's keys."""
        return {}

    @property
    def read_only(self) -> bool:
        """Return whether running this changes nothing."""
        return False

    @property
    def admin_only(self) -> bool:
        """Return whether only a logged-in administrator is offered this."""
        return bool(self.config.get("admin_only"))

    @abstractmethod
    async def async_run(self, call: Call, variables: Variables) -> Any:
        """Run with the checked arguments and earlier steps' results."""


def given(variables: Variables) -> dict[str, Any]:
    """Return the variables without the arguments that the model left out."""
    return {
        name: value
        for name, value in variables.items()
        if not isinstance(value, jinja2.Undefined)
    }


def weight(value: Any) -> int:
    """Return roughly how many characters a value holds."""
    if isinstance(value, str):
        return len(value)
    if isinstance(value, dict):
        return sum(map(weight, value.values())) + len(value)
    if isinstance(value, (list, tuple)):
        return sum(map(weight, value)) + len(value)
    return 1
