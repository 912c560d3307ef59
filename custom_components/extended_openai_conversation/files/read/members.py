"""Files inside a mail, an archive or a PDF, with paths such as `letter.eml/trip.pdf`.

The outermost file passes the guard like any other, and so does the whole path. A member
is copied into a nameless file, and from there on is read like a file on disk.
"""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
import os

from lru import LRU

from ...documents.model import Enclosure
from ...documents.private_keys import holds_private_key
from ..disk import async_on_disk
from ..errors import FileError, os_errors
from ..guard.clutter import is_hidden
from ..guard.forbidden import is_forbidden, is_key
from ..guard.names import fold, open_local, respell
from ..guard.paths import Guard
from ..handle import OpenFile
from .lines import BLOCK_BYTES
from .texts import Text, Texts

# An attachment, in an archive, in a mail, in a mailbox, in an archive
MAX_DEPTH = 4
_MAX_CONTAINERS = 2 * MAX_DEPTH
_MAX_COPIES = 2 * MAX_DEPTH
_MAX_COPIED_BYTES = 250_000_000
_MAX_CANDIDATES = 1000

type _Key = tuple[tuple[int, int], tuple[int, ...]]


def listed(text: Text) -> list[Enclosure]:
    """Return the members that listing and search show."""
    return [
        member
        for member in text.extraction.enclosures
        if not is_forbidden(member.name)
        and not any(map(is_hidden, member.name.split("/")))
    ]


def copy_member(
    store: OpenFile, member: Enclosure, name: str, texts: Texts
) -> OpenFile:
    """Return a member as a file, unless the guard would refuse it. This blocks."""
    file = texts.temporary(name)
    for done in range(0, member.size, BLOCK_BYTES):
        file.append(
            store.read(member.start + done, min(BLOCK_BYTES, member.size - done))
        )
    file.refresh()
    if (
        is_forbidden(member.name)
        or is_key(member.name, file.head)
        or holds_private_key(file.head.decode("latin-1"))
    ):
        raise FileError("access_denied", name)
    return file


@dataclass(frozen=True)
class Container:
    """A file that has members."""

    text: Text

    @cached_property
    def _by_name(self) -> dict[str, Enclosure]:
        members = self.text.extraction.enclosures
        return {fold(one.name): one for one in members} | {
            one.name: one for one in members
        }

    def find(self, inside: str) -> tuple[Enclosure, str] | None:
        """Return the member that a path leads to or through, and the rest of it."""
        for name in _beginnings(inside):
            if member := self._by_name.get(name) or self._by_name.get(fold(name)):
                return member, inside[len(name) + 1 :]
        return None


@dataclass(frozen=True, slots=True)
class PathEnd:
    """How far a path leads."""

    file: OpenFile
    rest: str
    """The end of the path, which names nothing in that file but perhaps a folder."""
    depth: int
    modified: float
    """That of the outermost file."""


class Members:
    """Follows paths into files."""

    def __init__(
        self, texts: Texts, extract: Callable[[OpenFile, bool], Awaitable[Text | None]]
    ) -> None:
        """`extract` gives a document's text, in the background if its flag is set."""
        self._texts = texts
        self._extract = extract
        self._containers: LRU[_Key, Container] = LRU(_MAX_CONTAINERS)
        self._copies: OrderedDict[tuple[_Key, str], OpenFile] = OrderedDict()

    def clear(self) -> None:
        """Let go of every file."""
        self._containers.clear()
        self._copies.clear()

    async def async_open(
        self, guard: Guard, path: str, *, background: bool = False
    ) -> OpenFile:
        """Open a local file, which may lie inside another."""
        place = await self._async_follow(guard, path, background)
        if not place.rest:
            return place.file
        missing = FileError("file_not_found", f"{place.file.name}/{place.rest}")
        if container := await self._async_container(place, background):
            names = (one.name for one in listed(container.text))
            near = get_close_matches(
                place.rest, [*islice(names, _MAX_CANDIDATES)], 5, 0
            )
            missing.suggestions = [f"{place.file.name}/{name}" for name in near]
        raise missing

    async def async_list(
        self, guard: Guard, path: str
    ) -> tuple[PathEnd, list[Enclosure]] | None:
        """Return the members of a file, or of a folder in it, if it has any."""
        try:
            place = await self._async_follow(guard, path, background=False)
        except FileError as err:
            if err.key == "file_not_found":
                return None
            raise
        if (container := await self._async_container(place, background=False)) is None:
            return None
        start = fold(f"{place.rest}/") if place.rest else ""
        found = [
            one for one in listed(container.text) if fold(one.name).startswith(start)
        ]
        return (place, found) if found else None

    async def _async_follow(self, guard: Guard, path: str, background: bool) -> PathEnd:
        file, rest = await async_on_disk(_open_outermost, guard, path)
        place = PathEnd(file, rest, 0, file.stat.st_mtime)
        while place.rest:
            container = await self._async_container(place, background)
            if container is None or (found := container.find(place.rest)) is None:
                break
            member, rest = found
            file = await self._async_copy(place.file, container, member)
            place = PathEnd(file, rest, place.depth + 1, place.modified)
        return place

    async def _async_container(
        self, place: PathEnd, background: bool
    ) -> Container | None:
        file = place.file
        if place.depth >= MAX_DEPTH:
            raise FileError("nested_too_deeply", file.name, limit=MAX_DEPTH)
        if (container := self._containers.get(key := _key(file))) is None:
            text = await self._extract(file, background)
            if text is None or text.enclosures is None:
                return None
            container = self._containers[key] = Container(text)
        return container

    async def _async_copy(
        self, outer: OpenFile, container: Container, member: Enclosure
    ) -> OpenFile:
        """Return a copy. The last few are kept, for reading on."""
        name, copies = f"{outer.name}/{member.name}", self._copies
        if (file := copies.pop(key := (_key(outer), name), None)) is None:
            store = container.text.enclosures
            assert store is not None
            file = await async_on_disk(copy_member, store, member, name, self._texts)
        copies[key] = file
        while len(copies) > _MAX_COPIES or (
            sum(one.size for one in copies.values()) > _MAX_COPIED_BYTES
        ):
            copies.popitem(last=False)
        return file


def _key(file: OpenFile) -> _Key:
    return file.identity, file.version


def _beginnings(path: str) -> Iterator[str]:
    """Yield a path, then ever shorter ones that it begins with."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def _open_outermost(guard: Guard, path: str) -> tuple[OpenFile, str]:
    """Open the file on disk that a path leads to, and return what follows its name."""
    outer, inside = path, ""
    with suppress(FileError), os_errors(path):  # Opening says what is wrong.
        outer, inside = _split(guard, guard.resolve(path)) or (path, "")
    return open_local(guard, outer), inside


def _split(guard: Guard, real: str) -> tuple[str, str] | None:
    """Return the file in the middle of a path, however it is spelled, and the rest."""
    while True:
        known = next(filter(os.path.lexists, _beginnings(real)), "")
        rest = real[len(known) + 1 :]
        if rest and os.path.isfile(known):
            return known, rest
        name, _, rest = rest.partition("/")
        if not rest or not (other := respell(guard, f"{known}/{name}")):
            return None
        real = f"{other}/{rest}"
