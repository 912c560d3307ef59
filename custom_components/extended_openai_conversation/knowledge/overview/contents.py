"""Sum up any number of files in a few lists, each with what matters most first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
import operator
import os
import re
from typing import NamedTuple

from ...const import SKILLS_FOLDER
from ...documents.tables.locales import language_name
from ...documents.tables.model import Column, Table, quoted
from ..index.records import Record
from ..index.text.genres import Genre, genre_by_name
from ..memory import MEMORY_FILE

_MAX_ITEMS = 80
_MAX_PATH_CHARS = 100
_MAX_TITLE_CHARS = 60
_MAX_COLUMN_CHARS = 40
_MAX_COLUMNS = 14
_MAX_SHEETS = 4
_MAX_LANGUAGES = 6
_MAX_SUBFOLDERS = 6
_LONG_BYTES = 10_000
# So many files with one title are a series, such as bills, and are told of once.
_MIN_SERIES = 3
_MAX_SERIES = 3
# A larger folder's names would crowd out the rest.
_MAX_NAMED_IN_FOLDER = 12
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|odt|rtf|epub|pptx?|odp)$", re.IGNORECASE)
_ROTATION = re.compile(r"(?:[._-](?:\d+|old|gz))+$")
_TELLING_NAME = re.compile(r"(?:^|/)[^/.]*[^\W\d_]{2}[^/]*$")
_DIGITS = re.compile(r"\d+")


class _Shape(NamedTuple):
    """A table's name and columns."""

    name: str
    columns: tuple[str, ...]
    kinds: tuple[str, ...]
    """What follows each column's name: its type or unit, unless it is text."""


@dataclass(frozen=True, slots=True)
class Listed:
    """A file. An edit to its text alone leaves it equal, and so the overview too."""

    is_member: bool
    tables: tuple[_Shape, ...]
    title: str | None = None
    is_read: bool = False
    """Only compared, so that the overview is built again once the file is indexed."""
    record: Record | None = field(default=None, compare=False)

    @property
    def language(self) -> str | None:
        """Return the code of its language."""
        return self.record.language if self.record else None


class Items(NamedTuple):
    """The start of a list."""

    first: tuple[str, ...] = ()
    total: int = 0


class Contents(NamedTuple):
    """What the overview chooses from."""

    languages: Items = Items()
    folders: Items = Items()
    tables: Items = Items()
    documents: Items = Items()
    names: Items = Items()


def safe_line(text: str, limit: int) -> str:
    """Keep a name, which anybody may have chosen, from passing for more than that."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def table_shapes(tables: list[Table]) -> tuple[_Shape, ...]:
    """Return what a SELECT has to know of a file's tables."""
    return tuple(
        _Shape(
            _in_sql(_table_name(table, tables)),
            tuple(_in_sql(column["name"]) for column in table["columns"]),
            tuple(map(_kind, table["columns"])),
        )
        for table in tables
    )


def _table_name(table: Table, tables: list[Table]) -> str:
    """Return `t` for a lone table. Of several, the first too is told by its sheet."""
    if table is tables[0] and len(tables) > 1:
        return table["sheet"] or table["name"]
    return table["name"]


def _kind(column: Column) -> str:
    if column["type"] in ("number", "date", "datetime"):
        return f" {safe_line(column['unit'] or column['type'], 10)}"
    return ""


def _in_sql(name: str) -> str:
    name = safe_line(name, _MAX_COLUMN_CHARS)
    return name if name.isidentifier() else quoted(name)


def contents_of(files: Mapping[str, Listed]) -> Contents:
    """Sum up the files. The result does not depend on their order."""
    files = {
        path: files[path]
        for path in sorted(files)
        if not path.startswith(f"{SKILLS_FOLDER}/")
    }
    languages = _languages(files.values())
    # In a household of one language, it is enough to say that once.
    is_mixed = len(languages) > 1
    by_folder = defaultdict[str, dict[str, Listed]](dict)
    for path, one in files.items():
        if not one.is_member:
            by_folder[path[: path.find("/") + 1]][path] = one
    top = by_folder.pop("", {})
    largest = sorted(by_folder, key=lambda name: -len(by_folder[name]).bit_length())
    series = {name: _series(by_folder[name].values()) for name in largest}
    documents = _documents(files, series)
    folders = (
        _folder(name, by_folder[name], series[name], is_mixed) for name in largest
    )
    told = {*documents, MEMORY_FILE, *(p for p, one in files.items() if one.tables)}
    names = _names([top, *by_folder.values()], told)
    tables = _tables(files)
    return Contents(
        _items(languages[:_MAX_LANGUAGES], len(languages)),
        _items(folders, len(largest)),
        _items(tables, len(tables)),
        _items(
            (_document(one, files[one], is_mixed) for one in documents), len(documents)
        ),
        _items(names, len(names)),
    )


def _items(lines: Iterable[str], total: int) -> Items:
    return Items(tuple(islice(lines, _MAX_ITEMS)), total)


def _path(path: str) -> str:
    return safe_line(path, _MAX_PATH_CHARS)


def _title(title: str) -> str:
    return '"' + safe_line(title, _MAX_TITLE_CHARS).replace('"', "'") + '"'


def _languages(files: Iterable[Listed]) -> list[str]:
    counts = Counter(filter(None, (one.language for one in files)))
    return [language_name(code) for code, _ in counts.most_common()]


def _series(files: Iterable[Listed]) -> list[str]:
    """Return the titles that many files share, but for their numbers."""
    counts = Counter(_without_numbers(one.title) for one in files if one.title)
    return [
        title
        for title, count in counts.most_common(_MAX_SERIES)
        if count >= _MIN_SERIES and any(map(str.isalpha, title))
    ]


def _without_numbers(title: str) -> str:
    return _DIGITS.sub("#", title)


def _folder(
    name: str, files: Mapping[str, Listed], series: list[str], is_mixed: bool
) -> str:
    facts = ["1 file" if len(files) == 1 else f"{len(files)} files"]
    if is_mixed and (languages := _languages(files.values())):
        facts.append(" and ".join(languages[:2]))
    below = Counter(
        path[len(name) : end + 1]
        for path in files
        if (end := path.find("/", len(name))) > 0
    )
    if 0 < len(below) <= _MAX_SUBFOLDERS:
        facts += (f"{count} in {safe_line(one, 30)}" for one, count in below.items())
    elif below:
        facts.append(f"{len(below)} folders")
    if series:
        facts.append(f"like {' '.join(map(_title, series))}")
    return f"{_path(name)} {', '.join(facts)}"


def _documents(
    files: Mapping[str, Listed], series: Mapping[str, list[str]]
) -> list[str]:
    """Return the files whose titles are worth telling, the longest first."""
    lengths = {}
    for path, one in files.items():
        if not (one.title and one.record and one.record.prose_bytes):
            continue
        length, folder = one.record.prose_bytes, path[: path.find("/") + 1]
        if length >= _LONG_BYTES or (
            _DOCUMENT.search(path)
            and _without_numbers(one.title) not in series.get(folder, ())
        ):
            lengths[path] = length.bit_length()
    return sorted(lengths, key=lambda path: -lengths[path])


def _document(path: str, one: Listed, is_mixed: bool) -> str:
    language = f" ({language_name(one.language)})" if is_mixed and one.language else ""
    return f"{_path(path)} {_title(one.title or '')}{language}"


def _names(folders: list[dict[str, Listed]], told: set[str]) -> list[str]:
    """Return the other files of small folders, and the logs with their older parts."""
    names: dict[str, None] = {}
    for files in folders:
        for path in files:
            if genre_by_name(path) is Genre.LOG:
                current = _ROTATION.sub("", path)
                if current != path:
                    names.pop(current, None)
                names[current if current == path else f"{current}*"] = None
    for files in folders:
        by_parent = defaultdict[str, list[str]](list)
        for path in files:
            if path not in told and genre_by_name(path) is not Genre.LOG:
                by_parent[os.path.dirname(path)].append(path)
        for parent, paths in by_parent.items():
            if len(paths) <= _MAX_NAMED_IN_FOLDER or not parent:
                names |= dict.fromkeys(filter(_TELLING_NAME.search, paths))
    return [
        _path(name)
        for name in sorted(names, key=lambda one: "/" in one and "*" not in one)
    ]


def _tables(files: Mapping[str, Listed]) -> list[str]:
    """Return a line for each table. Exports with the same columns share one."""
    alike = defaultdict[tuple[str, str, object], list[str]](list)
    for path, one in files.items():
        if one.tables:
            # A column that is empty in one export has another type there.
            columns = tuple(table.columns for table in one.tables)
            folder, suffix = os.path.dirname(path), os.path.splitext(path)[1]
            alike[folder, suffix, columns].append(path)
    neighbours = defaultdict[tuple[str, str], list[str]](list)
    for (folder, suffix, _), paths in alike.items():
        neighbours[folder, suffix] += paths
    lines = []
    for (folder, suffix, _), paths in sorted(alike.items(), key=lambda x: -len(x[1])):
        others = set(neighbours[folder, suffix]).difference(paths) if paths[1:] else ()
        name = _pattern(paths, folder, suffix, others)
        lines.append(f"{name}: {'; '.join(_sheets(files[paths[-1]].tables))}")
    return lines


def _pattern(paths: list[str], folder: str, suffix: str, others: Iterable[str]) -> str:
    """Return a path with a * that means these files, and none of the others."""
    if len(paths) == 1:
        return _path(paths[0])
    shared = os.path.commonprefix(paths)  # noqa: RUF071
    for start in (
        f"{folder}/" if folder else "",
        shared.rstrip("0123456789-_ "),
        shared,
    ):
        if not any(other.startswith(start) for other in others):
            return f"{_path(f'{start}*{suffix}')} ({len(paths)} files)"
    return f"{_path(paths[-1])} (and {len(paths) - 1} like it)"


def _sheets(tables: tuple[_Shape, ...]) -> Iterator[str]:
    for name, columns, kinds in tables[:_MAX_SHEETS]:
        shown = [*map(operator.add, columns, kinds, strict=True)][:_MAX_COLUMNS]
        more = ", …" if len(columns) > _MAX_COLUMNS else ""
        yield f"{name}({', '.join(shown)}{more})"
    if len(tables) > _MAX_SHEETS:
        yield f"{len(tables) - _MAX_SHEETS} more sheets"
