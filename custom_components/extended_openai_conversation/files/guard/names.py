"""Open the file that a path means, also when its name is not quite right."""

from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from heapq import nsmallest
from itertools import chain, islice
import os
import re
import unicodedata

from ...documents.private_keys import holds_private_key
from ..errors import FileError, printable
from ..handle import OpenFile
from .folders import entries, walk, walk_all
from .paths import Guard

_MAX_SUGGESTIONS = 5
_MAX_CANDIDATES = 5000  # Keeps a miss quick in a huge folder.
_MAX_NAME_CHARS = 255
_MIN_SIMILARITY = 0.7
_MIN_PART_CHARS = 3
_SPACE = re.compile(r"\s")


def fold(name: str) -> str:
    """Return a name without its letter case, Unicode form or kind of space."""
    folded = unicodedata.normalize("NFKC", printable(name)).casefold()
    return _SPACE.sub(" ", unicodedata.normalize("NFC", folded))


def open_local(guard: Guard, path: str) -> OpenFile:
    """Open the file that a path means, or say why not and what is near."""
    try:
        try:
            descriptor, real = guard.open(path)
        except FileError as err:
            if err.key != "file_not_found" or not (other := respell(guard, path)):
                raise
            descriptor, real = guard.open(other)
    except FileError as err:
        if err.key in ("file_not_found", "access_denied"):
            err.suggestions = suggest(replace(guard, fixed_path=False), path)
        raise
    file = OpenFile(descriptor, guard.shown(real), real)
    if holds_private_key(file.head.decode("latin-1")):
        file.close()
        raise FileError("access_denied", path)
    return file


def respell(guard: Guard, path: str) -> str | None:
    """Return the only existing path that folds to the same as a missing one."""
    folder, missing = guard.resolve(path), []
    while not os.path.lexists(folder):
        folder, name = os.path.split(folder)
        missing.append(fold(name))
    matches = [folder] if missing else []
    for name in reversed(missing):
        folders, matches = matches, []
        for folder in folders:
            with suppress(OSError):
                matches += (
                    entry.real
                    for entry in entries(guard, folder)
                    if fold(entry.name) == name
                )
    return matches[0] if len(matches) == 1 else None


def suggest(guard: Guard, path: str) -> list[str]:
    """Return the readable files whose names are nearest to a path's."""
    wanted = _stem(path.rstrip("/").rpartition("/")[2][:_MAX_NAME_CHARS])
    found = walk_all(guard)
    with suppress(FileError):
        if (near := guard.resolve(os.path.dirname(path))) != guard.real_workspace:
            found = chain(walk(guard, near), found)
    matcher = SequenceMatcher(b=wanted)
    scores = {
        guard.shown(entry.path): score
        for entry in islice(found, _MAX_CANDIDATES)
        if not entry.is_folder
        and (score := _similarity(matcher, wanted, _stem(entry.name)))
        >= _MIN_SIMILARITY
    }
    return nsmallest(_MAX_SUGGESTIONS, scores, key=lambda name: (-scores[name], name))


def _stem(name: str) -> str:
    return fold(os.path.splitext(name)[0])


def _similarity(matcher: SequenceMatcher[str], wanted: str, stem: str) -> float:
    matcher.set_seq1(stem)
    shorter, longer = sorted((wanted, stem), key=len)
    if len(shorter) >= _MIN_PART_CHARS and shorter in longer:
        return max(_MIN_SIMILARITY, matcher.ratio())
    if min(matcher.real_quick_ratio(), matcher.quick_ratio()) < _MIN_SIMILARITY:
        return 0
    return matcher.ratio()
