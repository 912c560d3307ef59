"""What every function type is given and has to provide."""

from abc import ABC, abstractmethod
import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from homeassistant.core import HomeAssistant

from ..documents.model import Picture
from ..files import (
    Abilities,
    Access,
    Attachments,
    Caller,
    Citation,
    Files,
    Result,
    Source,
)
from ..knowledge import Library
from ..knowledge.overview import Overview
from .delayed import Delayed
from .templating.templates import Templates
from .values import Choices, FunctionError, Variables


class Toolkit:
    """What all functions work with."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start nothing yet."""
        self.hass = hass
        self.files = Files(hass)
        self.library = Library(hass, self.files)
        self.overview = Overview(self.library)
        self.templates = Templates(hass)
        self.delayed = Delayed(hass)
        self.automations_lock = asyncio.Lock()


@dataclass(slots=True)
class Call:
    """One call of a tool."""

    toolkit: Toolkit
    caller: Caller
    abilities: Abilities = field(default_factory=Abilities)
    attachments: Attachments | None = None
    """None outside a conversation."""
    trusts_urls: bool = False
    """The arguments come from a person or an automation, not from a model."""
    choices: Choices = field(default_factory=dict)
    open_to_all: bool = False
    """The spec says `admin_only: false`."""
    pictures: list[Picture] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    """Why its actions left some entities as they were."""

    @property
    def hass(self) -> HomeAssistant:
        """Return Home Assistant."""
        return self.toolkit.hass

    def access(
        self,
        allow_dirs: Iterable[str] = (),
        sources: Iterable[Source] = Source,
        *,
        fixed_path: bool = False,
    ) -> Access:
        """Return the files that this call may reach."""
        return self.toolkit.files.access(
            self.caller,
            allow_dirs,
            sources,
            fixed_path=fixed_path,
            attachments=self.attachments,
            trusts_urls=self.trusts_urls,
        )

    def unpack(self, result: Result) -> dict[str, Any]:
        """Return a result's JSON, and carry its pictures and citations out."""
        self.pictures += result.pictures
        self.citations += result.citations
        return result.data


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
        """Yield the translation keys of what differs from the earlier project."""
        if any(folder.variables for folder in self.config.get("allow_dir", ())):
            yield "function_allow_dir"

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
