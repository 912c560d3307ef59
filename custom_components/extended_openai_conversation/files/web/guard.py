"""Whether a URL may be asked for at all."""

from yarl import URL

from homeassistant.components.conversation.chat_log import current_chat_log
from homeassistant.core import HomeAssistant

from ..conversations import PerConversation
from ..errors import FileError
from .authorship import async_get_authorship
from .provenance import was_given
from .urls import is_listed, require_https, shown_url

# URLs that were allowed once. They stay so when the message that gave them is trimmed.
_GIVEN = PerConversation(set[URL])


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
    chat_log, given = current_chat_log.get(), _GIVEN.async_get()
    authorship = async_get_authorship()
    if chat_log is None or given is None or authorship is None:
        raise FileError("url_not_listed", shown_url(url))
    if url not in given and not await hass.async_add_executor_job(
        was_given, url, list(chat_log.content), frozenset(given), authorship
    ):
        raise FileError("url_not_given", shown_url(url))
    given.add(url)
