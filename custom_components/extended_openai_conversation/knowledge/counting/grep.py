"""Answer `grep_files`: open the files here, and match their lines in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched
import os
import time
from typing import Any

from ...documents.kinds import Kind, detect_kind, has_digest
from ...documents.model import Section
from ...documents.signatures import GZIP, is_mailbox
from ...documents.worker.protocol import Job
from ...files import Access, Citation, FileError, Paging, Result, Source, async_on_disk
from ...files.audit import audited
from ...files.handle import OpenFile
from ...files.read.limits import checked_kind
from ...files.read.notes import section_at
from ...files.read.reader import naming
from ...files.web.authorship import async_get_authorship
from ..library import Library
from .selection import async_select, unread_note

_SEARCH = Job("grep.search:search")
_MAX_PATTERN_CHARS = 1000
_FILES_AT_ONCE = 100
_MAX_MATCH_CHARS = 6000
# No more than these can fit, however short they are.
_MAX_MATCHES = 120
_MAX_COUNTED_FILES = 40
# Documents that the indexer has not reached yet are extracted for at most this long.
_EXTRACTING_SECONDS = 20

type _Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Searchable:
    """A file, or the text that was extracted from it."""

    path: str
    name: str
    file: OpenFile
    sections: Sequence[Section] = ()


async def async_grep(
    library: Library, access: Access, pattern: str, path: str = "", offset: int = 0
) -> Result:
    """Count the lines that match a pattern, and return a page of them."""
    with audited(library.hass, access.caller, "grep", path or ".") as use:
        if not pattern or len(pattern) > _MAX_PATTERN_CHARS:
            raise FileError("invalid_pattern", "", limit=_MAX_PATTERN_CHARS)
        selection = await async_select(library, access, path)
        first = max(offset, 1)
        search = _Search(library, access, pattern, first - 1 if offset >= 0 else None)
        search.awaits_scans = selection.is_single
        await search.async_run(selection.paths)
        if selection.is_single and search.unread and not search.counts:
            raise search.unread[0]
        matches, total = search.matches, sum(search.counts.values())
        if offset < 0:
            first = Paging(offset=offset).first(total)
            matches = await search.async_again_from(first)
        result = _page(matches, first, total, search.counts_by_name)
        use.found = [one.path for one in result.citations]
    if unread := [*selection.skipped, *search.unread]:
        result.data["unread"] = len(unread)
        result.note(unread_note(unread))
    return result


def _page(
    matches: list[_Json], first: int, total: int, counts: dict[str, int]
) -> Result:
    room = _MAX_MATCH_CHARS
    shown = [one for one in matches if (room := room - len(str(one))) >= 0] or matches[
        :1
    ]
    most = set(sorted(counts, key=lambda name: -counts[name])[:_MAX_COUNTED_FILES])
    files = {name: count for name, count in counts.items() if name in most}
    result = Result(
        {"total": total, "files": files, "matches": shown},
        citations=[
            Citation(one["path"], one["page"], one["line"], found=True) for one in shown
        ],
    )
    if first + len(shown) <= total:
        result.data["next_offset"] = first + len(shown)
    if len(counts) > len(files):
        result.note(
            f"Of {len(counts)} files with matches, `files` has those with the most."
        )
    return result


class _Search:
    """One pass over some files."""

    def __init__(
        self, library: Library, access: Access, pattern: str, skip: int | None
    ) -> None:
        """Keep the matches after the first `skip`, or with None only count."""
        self.counts: dict[str, int] = {}
        self.counts_by_name: dict[str, int] = {}
        self.matches: list[_Json] = []
        self.unread: list[FileError] = []
        self.awaits_scans = False
        self._library, self._access, self._pattern, self._skip = (
            library,
            access,
            pattern,
            skip,
        )
        self._reader = library.files.reader
        self._deadline = time.monotonic() + _EXTRACTING_SECONDS

    async def async_run(self, paths: Sequence[str]) -> None:
        parents = set(map(os.path.dirname, paths))
        for batch in batched(paths, _FILES_AT_ONCE, strict=False):
            if texts := await self._async_open(batch, parents):
                await self._async_match(texts)

    async def async_again_from(self, first: int) -> list[_Json]:
        """Return the matches from one on, reading only the files that have them."""
        skip = first - 1
        paths: list[str] = []
        for path, count in self.counts.items():
            if not paths and skip >= count:
                skip -= count
            elif len(paths) < _MAX_MATCHES:
                paths.append(path)
        again = _Search(self._library, self._access, self._pattern, skip)
        await again.async_run(paths)
        return again.matches

    async def _async_open(
        self, paths: Sequence[str], parents: set[str]
    ) -> list[_Searchable]:
        openers = {}
        for path in paths:
            try:
                openers[path] = await self._reader.sources.async_opener(
                    self._access, path, reading_on=False
                )
            except FileError as err:
                self.unread.append(err)
        texts = []
        for path, file in (await async_on_disk(_open_all, openers)).items():
            if isinstance(file, FileError):
                self.unread.append(file)
            elif path in parents and is_mailbox(file.head, file.name):
                continue  # Its mails are among the paths, and would count twice.
            elif _is_streamed(file):
                texts.append(_Searchable(path, _name(path, file), file))
            elif text := await self._async_extracted(path, file):
                texts.append(text)
        return texts

    async def _async_extracted(self, path: str, file: OpenFile) -> _Searchable | None:
        status = self._library.status(file.name)
        if time.monotonic() > self._deadline and not (
            status and status.state != "waiting"
        ):
            self.unread.append(FileError("not_read_yet", file.name))
            return None
        try:
            checked_kind(file)
            with naming(file.name):
                text = await self._reader.texts.async_converted(file)
                wanted = text.pending if self.awaits_scans else ()
                text, problem = await self._reader.scans.async_ask(file, text, wanted)
        except FileError as err:
            self.unread.append(err)
            return None
        if text.pending:
            self.unread.append(
                problem or FileError("pages_unread", file.name, count=len(text.pending))
            )
        elif any(page.has_gaps and not page.text for page in text.recognised.values()):
            self.unread.append(FileError("scan_unreadable", file.name))
        return _Searchable(
            path, _name(path, file), text.lines.file, text.extraction.sections
        )

    async def _async_match(self, texts: Sequence[_Searchable]) -> None:
        total = sum(self.counts.values())
        arguments = {
            "pattern": self._pattern,
            "country": self._library.hass.config.country,
            "skip": max((self._skip or 0) - total, 0),
            "most": 0 if self._skip is None else _MAX_MATCHES - len(self.matches),
            "typeset": [any(one.page for one in text.sections) for text in texts],
        }
        with naming(texts[0].name):
            reply, _ = await self._reader.workers.run(
                _SEARCH, [text.file.descriptor for text in texts], arguments
            )
        for text, found in zip(texts, reply["files"], strict=True):
            if found["problem"]:
                key, details = found["problem"]
                self.unread.append(FileError(key, text.name, **details))
            if not found["count"]:
                continue
            self.counts[text.path] = self.counts_by_name[text.name] = found["count"]
            if authorship := async_get_authorship():
                authorship.read(text.name)
            self.matches += (
                {
                    "path": text.name,
                    "page": section_at(text.sections, line).page,
                    "line": line,
                    "text": words,
                }
                for line, words in found["lines"]
            )


def _open_all(
    openers: dict[str, Callable[[], OpenFile]],
) -> dict[str, OpenFile | FileError]:
    opened: dict[str, OpenFile | FileError] = {}
    for path, opener in openers.items():
        try:
            opened[path] = opener()
        except FileError as err:
            opened[path] = err.with_traceback(None)
    return opened


def _is_streamed(file: OpenFile) -> bool:
    """Return whether a file is searched as it is, whatever its size."""
    if file.head.startswith(GZIP):
        return not file.name.lower().endswith((".tar.gz", ".tgz"))
    is_text = file.url is None and detect_kind(file.head, file.name) is Kind.TEXT
    return is_text and not has_digest(file.head, file.name)


def _name(path: str, file: OpenFile) -> str:
    """Return what to read on with. A URL's name lacks its query."""
    return path if Source.of(path) is Source.URL else file.name
