"""Find what the searches of a turn showed the model."""

from itertools import takewhile
from typing import Any

from homeassistant.components.conversation import ToolResultContent, UserContent
from homeassistant.components.conversation.chat_log import DATA_CHAT_LOGS
from homeassistant.core import HomeAssistant, callback


@callback
def async_found_passages(
    hass: HomeAssistant, conversation_id: str | None
) -> list[dict[str, Any]]:
    """Return the place of each passage since the user last spoke, a page only once."""
    if (
        chat_log := hass.data.get(DATA_CHAT_LOGS, {}).get(conversation_id or "")
    ) is None:
        return []
    turn = takewhile(
        lambda content: not isinstance(content, UserContent), chat_log.content[::-1]
    )
    places: dict[object, dict[str, Any]] = {}
    for content in reversed(list(turn)):
        if isinstance(content, ToolResultContent) and content.tool_name.endswith(
            "search_files"
        ):
            # A user's own function may have the name, and any result.
            hits = content.result.data.get("results")
            for hit in hits if isinstance(hits, list) else ():
                match hit:
                    case {"path": str(path), "page": page, "line": int(line)}:
                        place = {"path": path, "page": page, "line": line}
                        places.setdefault((path, str(page or line)), place)
    return list(places.values())
