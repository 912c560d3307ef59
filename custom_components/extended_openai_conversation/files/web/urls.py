"""Parsing, showing and comparing URLs."""

from contextlib import suppress
import re

from yarl import URL

from homeassistant.core import HomeAssistant

from ..errors import FileError

_CREDENTIALS = re.compile(r"^([^/@]*//)?.*@", re.DOTALL)
# yarl resolves "..", but some servers also climb on "..%2F", "..\" and "..;".
_HIDDEN_PARENT = re.compile(r"[/\\]\.\.(?:[/\\;%]|$)")


def parse_url(text: str) -> URL:
    """Return a URL in the one spelling that is sent, so that spelling says nothing."""
    with suppress(ValueError):
        url = URL(text.strip())
        if url.scheme and url.host:
            if url.is_default_port():
                url = url.with_port(None)
            if url.raw_path == "/":
                url = url.with_path("/", keep_query=True)
            return url.with_fragment(None)
    raise FileError("url_invalid", _CREDENTIALS.sub(r"\1", text))


def shown_url(url: URL) -> str:
    """Return a URL for a message or an event: without its user and password."""
    return str(url.with_user(None))


def require_https(url: URL) -> None:
    """Refuse every other scheme."""
    if url.scheme != "https":
        raise FileError("url_not_https", shown_url(url))


def same_origin(first: URL, second: URL) -> bool:
    """Return whether scheme, host and port are the same."""
    return (first.scheme, first.raw_host, first.port) == (
        second.scheme,
        second.raw_host,
        second.port,
    )


def is_listed(hass: HomeAssistant, url: URL) -> bool:
    """Return whether the URL is at or below one in `allowlist_external_urls`.

    Core's `is_allowed_external_url` compares strings, not parts.
    """
    if _HIDDEN_PARENT.search(url.path):
        return False
    for entry in hass.config.allowlist_external_urls:
        with suppress(ValueError):
            listed = URL(entry)
            if same_origin(url, listed) and f"{url.raw_path}/".startswith(
                f"{listed.raw_path.rstrip('/')}/"
            ):
                return True
    return False
