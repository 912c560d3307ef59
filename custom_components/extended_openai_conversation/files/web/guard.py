"""Whether a URL may be asked for at all."""

from yarl import URL

from homeassistant.components.conversation.chat_log import current_chat_log
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.chat_session import current_session
from homeassistant.util.hass_dict import HassKey

from ...const import DOMAIN
from ..errors import FileError
from .provenance import was_given
from .urls import is_listed, require_https, shown

_DATA_GIVEN: HassKey[dict[str, set[URL]]] = HassKey(f"{DOMAIN}_given_urls")


async def async_authorize(hass: HomeAssistant, url: URL, *, trusted: bool) -> None:
    """Refuse a URL that a model may have made up to carry data out.

    `trusted` says that no model had a hand in it. Its address is judged later,
    when `guarded_request` connects.
    """
    if is_listed(hass, url):
        return
    require_https(url)
    if trusted:
        return
    if (chat_log := current_chat_log.get()) is None:
        raise FileError("url_not_listed", shown(url))
    given = _async_given_urls(hass)
    if url not in given and not await hass.async_add_executor_job(
        was_given, url, list(chat_log.content), frozenset(given)
    ):
        raise FileError("url_not_given", shown(url))
    given.add(url)


@callback
def _async_given_urls(hass: HomeAssistant) -> set[URL]:
    """Return the URLs that passed in this conversation.

    They stay readable after the message that gave them has left a long history.
    """
    if (session := current_session.get()) is None:
        return set()
    conversations = hass.data.setdefault(_DATA_GIVEN, {})
    conversation_id = session.conversation_id
    if conversation_id not in conversations:
        conversations[conversation_id] = set()

        @callback
        def forget() -> None:
            del conversations[conversation_id]

        session.async_on_cleanup(forget)
    return conversations[conversation_id]
