"""What every function type is given and has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import jinja2

from homeassistant.core import HomeAssistant

from ..documents.model import Picture
from ..files import Caller

if TYPE_CHECKING:
    from .templating.templates import Templates

type Variables = Mapping[str, Any]
type Choices = Mapping[str, Collection[Any]]
"""The `enum` of each argument that has one. These are the author's own words."""


class FunctionError(Exception):
    """A failure that ends a call. Its text goes to the model."""


@dataclass(slots=True)
class Call:
    """One call of a tool."""

    hass: HomeAssistant
    caller: Caller
    pictures: list[Picture] = field(default_factory=list)
    choices: Choices = field(default_factory=dict)
    open_to_all: bool = False
    """The spec says `admin_only: false`."""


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

    def admin_only(self, choices: Choices) -> bool:
        """Return whether only a logged-in administrator is offered this."""
        return bool(self.config.get("admin_only", self.admin_by_default(choices)))

    def admin_by_default(self, choices: Choices) -> bool:
        """Return whether the model can do with this what only administrators may."""
        return False

    def caveats(self) -> Iterator[str]:
        """Yield what works otherwise here than in the earlier project."""
        if any(folder.variables for folder in self.config.get("allow_dir", ())):
            yield "an allow_dir with an argument allows nothing. Write it out."

    def require_trust(self, call: Call) -> None:
        """Refuse code that the model wrote, unless this caller may have it run."""
        opened = call.open_to_all or self.config.get("admin_only") is False
        if not (opened or call.caller.is_admin):
            raise FunctionError("Only a logged-in administrator may run this")

    async def async_prepare(self, hass: HomeAssistant) -> None:  # noqa: B027
        """Finish validating on the event loop. Raise probatio.Invalid to refuse."""

    async def async_check(self, call: Call, variables: Variables) -> None:  # noqa: B027
        """Raise what a run would be refused for, without running."""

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


def weight(value: Any, most: int) -> int:
    """Return roughly how many characters a value holds, stopping once past most."""
    total, waiting = 0, [value]
    while waiting and total <= most:
        item = waiting.pop()
        total += len(item) if isinstance(item, (str, dict, list, tuple)) else 1
        if total <= most and isinstance(item, (dict, list, tuple)):
            waiting += item.values() if isinstance(item, dict) else item
    return total
