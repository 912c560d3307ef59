"""Put the words of a command to the file guard. This touches the disk.

This is no sandbox: it sees the paths that a command spells, not those that a running
program works out.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
import glob
from itertools import chain
import os
from pathlib import Path
import re
from urllib.parse import unquote

from ....const import SKILLS_FOLDER
from ....files import FileError
from ....files.guard.paths import Guard, is_within
from ...templating.quoting.pieces import HOLE
from .policy import BlockedError, with_inner_steps
from .words import Step, Word

_STREAMS = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr")
_INSTALLED = re.compile(r"(?:/usr(?:/local)?)?/s?bin/\w[\w.+-]*")
_URL = re.compile(r"(?!file:)([a-z][a-z0-9+.-]*:)//", re.IGNORECASE)
_FILE_URL = re.compile(r"file:(?://[^/]*)?([^?#]*)", re.IGNORECASE)
# What programs accept in front of a path: --file=, name=@, -f
_LEADS = re.compile(r"[\w.-]*=[@<]?|@"), re.compile(r"-[A-Za-z]+?(?=[./])|-\w")
_TAKES_PATTERNS = re.compile(r"sed|[gm]?awk|[ef]?grep")
_READS_FOLDERS = re.compile(
    r"(?:rg|tar|zip|cp|mv|scp|rsync|diff) |[ef]?grep (?:.* )?-(?:\w*[rR]|-recursive)"
)
_MAX_NAME_CHARS = 255
_MAX_PATH_CHARS = 4096
_MAX_PATHS = 20_000
_MAX_FOLDERS = 32


def _outside(path: str) -> BlockedError:
    return BlockedError(
        f"Command blocked by safety guard (path '{path[:200]}' outside working dir).\n"
        "Set 'restrict_to_workspace: false' to allow command outside working directory."
    )


def check_path(guard: Guard, folder: str, path: str) -> str:
    """Return the real path that a program in a folder would open, or refuse it."""
    absolute = f"{folder}/{path}" if not path.startswith("/") else path
    try:
        real = guard.resolve(absolute)
    except FileError as err:
        raise _outside(path) from err
    # The guard takes /home/user for the workspace. A program does not.
    if real != os.path.realpath(absolute):
        raise _outside(path)
    return real


def _known(text: str) -> str:
    """Leave out what the shell will expand, taking $HOME/ for a harmless folder."""
    return re.sub(r"\A(?:\0+|~)(?=/)", ".", text).replace(HOLE, "")


def _is_prose(text: str) -> bool:
    """Return whether text is too long for the system to take it as a path."""
    path = os.path.normpath(text)
    return len(path) > _MAX_PATH_CHARS or len(path.split("/")[0]) > _MAX_NAME_CHARS


def _spellings(word: Word) -> Iterator[str]:
    """Yield each path that a program might see in a word."""
    texts = [word.text]
    texts += (word.text[m.end() :] for lead in _LEADS if (m := lead.match(word.text)))
    if word.chosen and "/" not in word.text[: word.chosen_from]:
        texts.append(word.text[word.chosen_from :])
    for text in map(_known, texts):
        if url := _FILE_URL.match(text):
            yield unquote(url[1]).replace(HOLE, "")
        elif text.startswith("~") and not word.has_value:
            yield os.path.expanduser(text) if text != "~" else "."  # noqa: PTH111
        elif not _is_prose(text):
            yield text


class Confinement:
    """Checks one command."""

    def __init__(self, guard: Guard, folder: str, *, whole: bool) -> None:
        """Check every word of a whole command, and otherwise those with a value."""
        self._guard = guard
        self._config_guard = replace(guard, fixed_path=True)
        self._whole = whole
        # Any `cd` may fail or be in a subshell, so each folder stays possible.
        self._folders = {folder}
        self._paths_left = _MAX_PATHS

    def check(self, steps: list[Step]) -> None:
        """Refuse an option that a value names, and a path outside the guard."""
        for step in with_inner_steps(steps) if self._whole else steps:
            call, program = step.call, step.program
            line = " ".join([program, *(word.text for word in call[1:])])
            deep = _READS_FOLDERS.match(line) is not None
            takes_options = True
            for word in step.words:
                if takes_options and not word.redirection:
                    self._check_option(word)
                takes_options &= word.text != "--"
                is_installed = (
                    call and word is call[0] and _INSTALLED.fullmatch(word.text)
                )
                if (self._whole or word.has_value) and not is_installed:
                    self._check_word(word, program, deep=deep)
            if program in ("cd", "pushd") and call[1:]:
                self._enter(_known(call[-1].text))

    def _check_option(self, word: Word) -> None:
        before = word.text[: word.chosen_from]
        if word.chosen and not before.strip("-") and re.match(r"-.", word.text):
            raise BlockedError(
                f"Command blocked: a value cannot be an option: {word.text[:200]}"
            )

    def _enter(self, path: str) -> None:
        self._folders |= {os.path.realpath(Path(one, path)) for one in self._folders}
        if len(self._folders) > _MAX_FOLDERS:
            raise BlockedError(
                "Command blocked: it changes folder too often to be checked"
            )

    def _check_word(self, word: Word, program: str, *, deep: bool) -> None:
        guard = self._guard if self._whole or word.chosen else self._config_guard
        for folder in self._folders:
            paths: Iterable[str] = _spellings(word)
            if word.pattern != glob.escape(word.text):
                matches = glob.iglob(_known(word.pattern), root_dir=folder)  # noqa: PTH207
                paths = chain(paths, matches)
            for path in paths:
                if self._is_no_path(path, folder, program):
                    continue
                real = self._check(guard, folder, path)
                skills = f"{guard.real_workspace}/{SKILLS_FOLDER}"
                if word.redirection == ">" and is_within(real, skills):
                    raise BlockedError("Command blocked: skills cannot be changed")
                if deep:
                    self._check_below(guard, real)

    def _is_no_path(self, path: str, folder: str, program: str) -> bool:
        if url := _URL.match(path):
            return not os.path.lexists(f"{folder}/{url[1]}")
        if path.startswith("/") and _TAKES_PATTERNS.fullmatch(program):
            # As in sed '/^#/d'
            return path in _STREAMS or not os.path.lexists(f"/{path.split('/')[1]}")
        return not path or path in _STREAMS

    def _check(self, guard: Guard, folder: str, path: str) -> str:
        self._paths_left -= 1
        if self._paths_left < 0:
            raise BlockedError(
                f"Command blocked: it names more than {_MAX_PATHS} paths"
            )
        return check_path(guard, folder, path)

    def _check_below(self, guard: Guard, real: str) -> None:
        for folder, folders, files in os.walk(real):
            for name in chain(folders, files):
                try:
                    self._check(guard, folder, name)
                except BlockedError as err:
                    if self._paths_left < 0:
                        raise
                    # The name of what is closed is not for this caller.
                    raise BlockedError(
                        "Command blocked: the folder holds files that may not be "
                        f"read: {guard.shown(real) or '.'}"
                    ) from err
