"""Keep the text of the household's documents on disk, so none is extracted twice.

A text is filed under the hash of its document's content. So it outlasts a rename, and
cannot be served for any other file. The folder holds, for each CONTENT:

- `CONTENT.text`, `.enclosures` and `.json`: what was extracted;
- `CONTENT.pages`: a line for each page that was recognised;
- `CONTENT.at.PATH.VERSION`, empty: a file that has this content. It saves hashing that
  file again, and a content that no file has any more is removed.

All of this runs in the executor. A store that fails costs time, and never a result.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import blake2b
import json
import os
from pathlib import Path
import re
import tempfile
import threading
from typing import Any, NamedTuple

from ...const import LOGGER
from ...documents.kinds import suffix_of
from ...documents.model import (
    EXTRACTION_VERSION,
    Enclosure,
    Extraction,
    Recognition,
    Section,
)
from ..errors import printable
from ..handle import OpenFile
from .lines import BLOCK_BYTES

_PRIVATE_FOLDER, _PRIVATE_FILE = 0o700, 0o600
# Paths whose deletion no watcher sees: outside the roots, hidden, attached or fetched.
_NOT_FOLLOWED = re.compile(r"^/|(^|/)\.|^attachment:|://")


class Converted(NamedTuple):
    """All that an extraction gives."""

    text: OpenFile
    enclosures: OpenFile
    extraction: Extraction


class _Mark(NamedTuple):
    content: str
    place: str
    version: str

    @property
    def name(self) -> str:
        return f"{self.content}.at.{self.place}.{self.version}"


class TextStore:
    """One folder of texts, which only Home Assistant's own user can open."""

    def __init__(self, folder: str) -> None:
        """Touch nothing yet."""
        self.folder = folder
        self._lock = threading.Lock()

    @cached_property
    def _marks(self) -> dict[str, _Mark]:
        parts = (name.split(".") for name in self._names())
        return {one[2]: _Mark(one[0], *one[2:]) for one in parts if len(one) == 4}

    def identify(self, file: OpenFile) -> str | None:
        """Return the hash of a file's content, if it is one whose text is kept."""
        if _NOT_FOLLOWED.search(file.name):
            return None
        stat = file.stat
        facts = stat.st_ino, file.size, stat.st_mtime_ns, stat.st_ctime_ns, file.head
        place, version = _place(file.name), _hash([repr(facts).encode()])
        with self._lock:
            mark = self._marks.get(place)
        if mark is None or mark.version != version:
            mark = _Mark(_hash(_blocks(file)), place, version)
        # The mark may also have gone with the whole cache.
        if not os.path.exists(self._path(mark.name)):
            with self._changing():
                self._put(mark)
        return mark.content

    def load(
        self, content: str, file: OpenFile, options: dict[str, Any]
    ) -> Converted | None:
        """Return what was extracted from this content in the same way, if whole."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            about = json.loads(self._path(f"{content}.json").read_bytes())
            text, enclosures = (
                OpenFile(
                    os.open(self._path(f"{content}.{part}"), os.O_RDONLY), file.name
                )
                for part in ("text", "enclosures")
            )
            if about["made"] == _made(file, options, text, enclosures):
                raw = Extraction(**about["extraction"])
                extraction = raw._replace(
                    sections=list(map(Section._make, raw.sections)),
                    enclosures=list(map(Enclosure._make, raw.enclosures)),
                )
                return Converted(text, enclosures, extraction)
        return None

    def save(
        self, content: str, file: OpenFile, options: dict[str, Any], new: Converted
    ) -> Converted:
        """Keep an extraction, and return the kept copy if there is one."""
        about = {
            "made": _made(file, options, new.text, new.enclosures),
            "extraction": new.extraction._asdict(),
        }
        is_unchanged = _is_unchanged(file)
        with self._changing():
            if is_unchanged and self._is_marked(content):
                self._write(f"{content}.text", _blocks(new.text))
                self._write(f"{content}.enclosures", _blocks(new.enclosures))
                self._write(f"{content}.json", [json.dumps(about).encode()])
        return self.load(content, file, options) or new

    def pages(self, content: str) -> dict[int, Recognition]:
        """Return the pages of this content that have been recognised."""
        pages = {}
        with suppress(OSError):
            for line in self._path(f"{content}.pages").read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A power cut can tear a line.
                    number, *page = json.loads(line)
                    pages[number] = Recognition(*page)
        return pages

    def add_page(
        self, content: str, file: OpenFile, number: int, page: Recognition
    ) -> None:
        """Keep a page that has been recognised."""
        is_unchanged = _is_unchanged(file)
        with self._changing():
            if is_unchanged and self._is_marked(content):
                with open(self._path(f"{content}.pages"), "a", opener=_private) as out:
                    out.write(f"\n{json.dumps([number, *page])}")

    def move(self, old: str, new: str) -> None:
        """Note that a file was renamed, so that its text stays."""
        with self._changing():
            if (mark := self._marks.get(_place(old))) and _place(
                new
            ) not in self._marks:
                self._put(mark._replace(place=_place(new)))

    def keep_only(self, paths: Iterable[str]) -> set[str]:
        """Remove the text of all but these files, and return the contents that stay."""
        places = set(map(_place, paths))
        with self._changing():
            self._marks = {key: m for key, m in self._marks.items() if key in places}
            marks = {mark.name for mark in self._marks.values()}
            contents = {mark.content for mark in self._marks.values()}
            for name in self._names():
                if name not in marks and name.rpartition(".")[0] not in contents:
                    self._path(name).unlink()
        return contents

    def _is_marked(self, content: str) -> bool:
        """Return whether any file still has this content."""
        return any(mark.content == content for mark in reversed(self._marks.values()))

    def _put(self, mark: _Mark) -> None:
        if old := self._marks.pop(mark.place, None):
            self._path(old.name).unlink(missing_ok=True)
        self._marks[mark.place] = mark
        self._write(mark.name, ())

    def _write(self, name: str, blocks: Iterable[bytes]) -> None:
        """Replace a file at once, as its old version may be in use."""
        os.makedirs(self.folder, _PRIVATE_FOLDER, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self.folder, delete_on_close=False) as out:
            out.writelines(blocks)
            out.close()
            os.replace(out.name, self._path(name))

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as err:
            LOGGER.debug("Cannot keep extracted text: %s", err)

    def _names(self) -> list[str]:
        with suppress(OSError):
            return os.listdir(self.folder)
        return []

    def _path(self, name: str) -> Path:
        return Path(self.folder, name)


def _is_unchanged(file: OpenFile) -> bool:
    """Return whether a file was left alone while it was read. It may be on a share."""
    now = os.fstat(file.descriptor)
    return (now.st_size, now.st_mtime_ns) == (file.size, file.stat.st_mtime_ns)


def _made(file: OpenFile, options: dict[str, Any], *outputs: OpenFile) -> list[Any]:
    """Return how a text was made, and the sizes that show it to be whole."""
    sizes = [output.size for output in outputs]
    return [EXTRACTION_VERSION, suffix_of(file.name), options, sizes]


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, _PRIVATE_FILE)


def _blocks(file: OpenFile) -> Iterator[bytes]:
    return (file.read(at, BLOCK_BYTES) for at in range(0, file.size, BLOCK_BYTES))


def _place(path: str) -> str:
    return _hash([printable(path).encode()])


def _hash(blocks: Iterable[bytes]) -> str:
    digest = blake2b(digest_size=20)
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()
