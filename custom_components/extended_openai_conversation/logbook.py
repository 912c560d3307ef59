"""Describe the use of files in the logbook.

Every user can see the logbook, and a name can tell as much as the file. So what an
administrator used is named only while a guest could read it too.
"""

from collections.abc import Callable, Mapping
import re
from typing import Any

from homeassistant.components.logbook import (
    LOGBOOK_ENTRY_ENTITY_ID,
    LOGBOOK_ENTRY_MESSAGE,
    LOGBOOK_ENTRY_NAME,
    LazyEventPartialState,
)
from homeassistant.core import HomeAssistant, callback, valid_entity_id

from .const import DOMAIN, EVENT_FILE_ACCESS
from .files import Source
from .files.guard.paths import PRIVATE_FOLDER
from .files.read.listing import is_top
from .knowledge.inventory import Inventory
from .runtime import async_get_runtime

type _Describe = Callable[[LazyEventPartialState], dict[str, Any]]

_PRIVATE_NAME = re.compile(rf"(?<=\b{PRIVATE_FOLDER}/).+", re.IGNORECASE | re.DOTALL)
_UNNAMED = "…"
_DONE = {
    "list": "listed",
    "search": "searched",
    "grep": "searched the lines of",
    "query": "queried",
    "write": "wrote",
    "delete": "deleted",
    "rename": "renamed",
}


@callback
def async_describe_events(
    hass: HomeAssistant, async_describe_event: Callable[[str, str, _Describe], None]
) -> None:
    """Describe our events."""
    inventory = async_get_runtime(hass).library.inventory

    @callback
    def describe(event: LazyEventPartialState) -> dict[str, Any]:
        data = event.data
        action, agent_id = data["action"], data["agent_id"] or "An action"
        path = _name_for_all(inventory, data)
        if action in ("search", "grep") and is_top(data["path"]):
            path = "the files"
        message = f"{_DONE.get(action, action)} {path}"
        if data["refused"]:
            reason = data["refused"].replace("_", " ")
            message = f"could not {action} {path} ({reason})"
        if data["user_name"]:
            message += f" for {data['user_name']}"
        if found := [one for one in data.get("files", ()) if one != data["path"]]:
            message += f", and was given text from {_names_for_all(inventory, found)}"
        state = hass.states.get(agent_id)
        described = {
            LOGBOOK_ENTRY_NAME: state.name if state else agent_id,
            LOGBOOK_ENTRY_MESSAGE: message,
        }
        if valid_entity_id(agent_id):
            described[LOGBOOK_ENTRY_ENTITY_ID] = agent_id
        return described

    async_describe_event(DOMAIN, EVENT_FILE_ACCESS, describe)


def _names_for_all(inventory: Inventory, paths: list[str]) -> str:
    """Name the files that a guest could read, and not even the number of the others."""
    public = [path for path in paths if inventory.is_public(path)]
    return ", ".join(public if public == paths else [*public, _UNNAMED])


def _name_for_all(inventory: Inventory, data: Mapping[str, Any]) -> str:
    """Return as much of an event's path as every user may see."""
    path: str = data["path"]
    if Source.of(path) is Source.ATTACHMENT:
        return "an attachment"
    if is_top(path) or inventory.is_public(path.strip("/")):
        return path
    if path.casefold().startswith(f"{PRIVATE_FOLDER}/"):
        return _PRIVATE_NAME.sub(_UNNAMED, path)
    if data["action"] == "rename":
        # The path is "old to new", and either name can hold that word.
        ends = (path[found.end() :] for found in re.finditer(" to ", path))
        return f"{_UNNAMED} to {next(filter(inventory.is_public, ends), _UNNAMED)}"
    is_outside = data["refused"] == "access_denied" and path.startswith("../")
    # Events that were recorded before `is_admin` may be any user's.
    if data.get("is_admin", bool(data["user_id"])) and not is_outside:
        return _UNNAMED
    was_moved = inventory.has_private_name(path.rpartition("/")[2])
    if was_moved and not data["refused"]:
        return _UNNAMED
    return _PRIVATE_NAME.sub(_UNNAMED, path)
