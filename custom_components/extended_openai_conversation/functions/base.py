"""What every function type is given and has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from homeassistant.core import HomeAssistant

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


class Function(ABC):
    """The `function` part of a spec. It is built in the executor."""

    def __init__(self, config: dict[str, Any]) -> None:
        """Keep the validated keys."""
        self.config = config

    @classmethod
    @abstractmethod
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        """Return the schema of this type's keys."""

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


def weight(value: Any) -> int:
    """Return roughly how many characters a value holds."""
    if isinstance(value, str):
        return len(value)
    if isinstance(value, dict):
        return sum(map(weight, value.values())) + len(value)
    if isinstance(value, (list, tuple)):
        return sum(map(weight, value)) + len(value)
    return 1
