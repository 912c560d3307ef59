"""Describe the use of files in the logbook."""

from collections.abc import Callable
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
from .files.guard.paths import PRIVATE_FOLDER

type _Describe = Callable[[LazyEventPartialState], dict[str, Any]]

_PRIVATE_NAME = re.compile(rf"(?<=\b{PRIVATE_FOLDER}/).+", re.IGNORECASE | re.DOTALL)
_DONE = {
    "list": "listed",
    "search": "searched",
    "write": "wrote",
    "delete": "deleted",
    "rename": "renamed",
}


@callback
def async_describe_events(
    hass: HomeAssistant, async_describe_event: Callable[[str, str, _Describe], None]
) -> None:
    """Describe our events."""

    @callback
    def describe(event: LazyEventPartialState) -> dict[str, Any]:
        data = event.data
        action, agent_id = data["action"], data["agent_id"] or "An action"
        # Every user can see the logbook, and a name can tell as much as the file.
        path = _PRIVATE_NAME.sub("…", data["path"])
        message = f"{_DONE.get(action, action)} {path}"
        if data["refused"]:
            reason = data["refused"].replace("_", " ")
            message = f"could not {action} {path} ({reason})"
        if data["user_name"]:
            message += f" for {data['user_name']}"
        state = hass.states.get(agent_id)
        described = {
            LOGBOOK_ENTRY_NAME: state.name if state else agent_id,
            LOGBOOK_ENTRY_MESSAGE: message,
        }
        if valid_entity_id(agent_id):
            described[LOGBOOK_ENTRY_ENTITY_ID] = agent_id
        return described

    async_describe_event(DOMAIN, EVENT_FILE_ACCESS, describe)
