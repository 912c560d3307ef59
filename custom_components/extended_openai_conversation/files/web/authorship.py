"""What a conversation has put into files, which must not come back to it as given."""

from dataclasses import dataclass, field
from datetime import datetime
import html
import re
import unicodedata
from urllib.parse import unquote

from homeassistant.core import callback
from homeassistant.util import dt as dt_util

from ..conversations import PerConversation

_WORD = re.compile(r"[^\W_]+")
_MAX_KEPT_CHARS = 10_000_000


def words_of(text: str) -> list[str]:
    """Return the letters and digits, free of escapes, letter case and look-alikes."""
    plain = html.unescape(unquote(unquote(text)))
    return _WORD.findall(unicodedata.normalize("NFKC", plain).casefold())


def fold_text(text: str) -> str:
    """Return the words of a text, run together."""
    return "".join(words_of(text))


@dataclass
class Authorship:
    """The files that one conversation wrote.

    A function can reshape what it reads, so a read of such a file spoils its whole
    round of results. A search or a command gets at the text without the reader, so
    the hosts that the file names are barred from every later result too.
    """

    _paths: set[str] = field(default_factory=set)
    _reads: list[datetime] = field(default_factory=list)
    _texts: list[tuple[datetime, str | None]] = field(default_factory=list)
    """None is a text that there was no room for. It may name any host."""

    def wrote(self, path: str, folded: str, started: datetime) -> None:
        """Note all that a file holds after a write."""
        self._paths.add(path)
        kept = sum(len(text or "") for _, text in self._texts)
        fits = kept + len(folded) <= _MAX_KEPT_CHARS
        self._texts.append((started, folded if fits else None))

    def read(self, path: str) -> None:
        """Note that a file is being read."""
        if path in self._paths:
            self._reads.append(dt_util.utcnow())

    def was_read(self, start: datetime, end: datetime) -> bool:
        """Return whether a written file was read between two times."""
        return any(start <= when <= end for when in self._reads)

    def first_named(self, hosts: set[str]) -> datetime | None:
        """Return since when a written file has named one of some folded hosts."""
        return min(
            (
                when
                for when, text in self._texts
                if text is None or any(host in text for host in hosts)
            ),
            default=None,
        )


_AUTHORSHIP = PerConversation(Authorship)


@callback
def async_get_authorship() -> Authorship | None:
    """Return what the conversation under way wrote, if there is one."""
    return _AUTHORSHIP.async_get()
