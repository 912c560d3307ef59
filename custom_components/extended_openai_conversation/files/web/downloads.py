"""Keep a download while its pages are being read."""

from dataclasses import dataclass
from functools import partial

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later

from ...documents.kinds import Kind, detect_kind
from ..access import Access
from ..handle import OpenFile
from ..read.texts import Texts
from . import async_authorize, async_download, parse_url, shown_url

_KEEP_SECONDS = 600
_MAX_KEPT = 8
_HTML_TYPES = ("text/html", "application/xhtml+xml")


@dataclass(frozen=True, slots=True)
class _Kept:
    file: OpenFile
    context_id: str
    cancel_expiry: CALLBACK_TYPE


class Downloads:
    """Fetches URLs into nameless files."""

    def __init__(self, hass: HomeAssistant, texts: Texts) -> None:
        """Start with nothing kept."""
        self._hass = hass
        self._texts = texts
        self._kept: dict[str, _Kept] = {}

    async def async_fetch(
        self, access: Access, address: str, *, reading_on: bool
    ) -> OpenFile:
        """Return a URL's content. Starting over in a new turn fetches it anew."""
        url = parse_url(address)
        await async_authorize(self._hass, url, trusted=access.trusts_urls)
        key = str(url)
        kept = self._kept.get(key)
        # The actions of one script share a context too, but may be polling.
        in_turn, caller = access.attachments is not None, access.caller
        if kept and (reading_on or (in_turn and kept.context_id == caller.context.id)):
            return kept.file
        run = self._hass.async_add_executor_job
        file = await run(self._texts.temporary, shown_url(url.with_query(None)))
        download = await async_download(self._hass, url, file.descriptor)
        await run(file.refresh)
        file.charset = download.charset
        if _is_web_page(file, download.content_type):
            file.url = str(download.url)
        self._forget(key)
        if len(self._kept) >= _MAX_KEPT:
            self._forget(next(iter(self._kept)))
        expire = HassJob(partial(self._forget, key), cancel_on_shutdown=True)
        self._kept[key] = _Kept(
            file, caller.context.id, async_call_later(self._hass, _KEEP_SECONDS, expire)
        )
        return file

    @callback
    def _forget(self, key: str, *_: object) -> None:
        if kept := self._kept.pop(key, None):
            kept.cancel_expiry()

    @callback
    def clear(self) -> None:
        """Forget every download."""
        for key in list(self._kept):
            self._forget(key)


def _is_web_page(file: OpenFile, content_type: str) -> bool:
    """Go by the content where a server's word for it is wrong."""
    start = file.head.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    return start.startswith((b"<!doctype html", b"<html")) or (
        content_type in _HTML_TYPES and detect_kind(file.head, "") is Kind.TEXT
    )
