"""Tell the household who used which file. Never what it holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
import re

from homeassistant.core import HomeAssistant

from ..const import EVENT_FILE_ACCESS
from .caller import Caller
from .errors import FileError, printable

_MAX_PATH_CHARS = 500
# A URL's password and query may be secrets.
_URL_SECRETS = re.compile(r"(?<=://)[^/]*@|[?#].*", re.DOTALL)


@dataclass(slots=True)
class Use:
    """A use of a file that is under way."""

    path: str


@contextmanager
def audited(
    hass: HomeAssistant, caller: Caller, action: str, path: str
) -> Iterator[Use]:
    """Fire an event for a use of a file, or for its refusal."""
    use, reason = Use(path), None
    try:
        yield use
    except FileError as err:
        reason = err.key
        raise
    except BaseException:
        reason = "interrupted"
        raise
    finally:
        shown = _URL_SECRETS.sub("", use.path) if "://" in use.path else use.path
        hass.bus.async_fire(
            EVENT_FILE_ACCESS,
            {
                "action": action,
                "path": printable(shown[:_MAX_PATH_CHARS]),
                "refused": reason,
                "agent_id": caller.agent_id,
                "user_id": caller.context.user_id,
                "user_name": caller.user_name,
            },
            context=caller.context,
        )
