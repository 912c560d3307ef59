"""Tell the household who used which file. Never what it holds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from homeassistant.core import HomeAssistant, valid_entity_id

from ..const import EVENT_FILE_ACCESS
from .access import Caller, Source
from .errors import FileError, printable
from .web import parse_url, shown_url

_MAX_PATH_CHARS = 500


@dataclass(slots=True)
class Use:
    """A use of a file that is under way. Its path can be corrected until it ends."""

    path: str
    found: Sequence[str] = ()
    """The files whose text a search handed over."""


def _without_secrets(path: str) -> str:
    """Drop a URL's password and query."""
    if Source.of(path) is not Source.URL:
        return path
    try:
        return shown_url(parse_url(path).with_query(None))
    except FileError:
        return "(an invalid URL)"


def _recorded(path: str) -> str:
    return printable(_without_secrets(path)[:_MAX_PATH_CHARS])


@contextmanager
def audited(
    hass: HomeAssistant, caller: Caller, action: str, path: str
) -> Iterator[Use]:
    """Fire an event for a use of a file, or for its refusal."""
    use, reason = Use(path), None
    if caller.is_browsing:
        yield use
        return
    try:
        yield use
    except FileError as err:
        reason = err.key
        raise
    except BaseException:
        reason = "interrupted"
        raise
    finally:
        # The logbook filters by this key.
        is_entity = caller.agent_id and valid_entity_id(caller.agent_id)
        hass.bus.async_fire(
            EVENT_FILE_ACCESS,
            {
                "action": action,
                "path": _recorded(use.path),
                **(
                    {"files": [*map(_recorded, dict.fromkeys(use.found))]}
                    if use.found
                    else {}
                ),
                **({"entity_id": caller.agent_id} if is_entity else {}),
                "refused": reason,
                "agent_id": caller.agent_id,
                "user_id": caller.context.user_id,
                "user_name": caller.user_name,
                "is_admin": caller.is_admin,
            },
            context=caller.context,
        )
