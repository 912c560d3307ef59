"""Put the words of a command to the file guard. This touches the disk.

It sees the paths that a command spells. Those that a running program works out are
left to `sandbox.py`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
import glob
from itertools import chain
import os
from pathlib import Path
import re
from urllib.parse import unquote

from ....files import FileError
from ....files.disk import hangs_below
from ....files.guard.paths import Guard, is_within
from ....files.write.places import skill_places
from ...templating.quoting.pieces import HOLE
from .policy import BlockedError, with_inner_steps
from .programs import StepEffects, is_filter, is_simple, operands
from .quoting import Command
from .sandbox import Sandbox, is_read_only
from .words import ShellStep, ShellWord

SKILLS_ARE_FIXED = "Command blocked: skills cannot be changed"

_STREAMS = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr")
_INSTALLED = re.compile(r"(?:/usr(?:/local)?)?/s?bin/\w[\w.+-]*")
_URL = re.compile(r"(?!file:)([a-z][a-z0-9+.-]*:)//", re.IGNORECASE)
_FILE_URL = re.compile(r"file:(?://[^/]*)?([^?#]*)", re.IGNORECASE)
# What programs accept in front of a path: --file=, name=@, -f
_LEADS = re.compile(r"[\w.-]*=[@<]?|@"), re.compile(r"-[A-Za-z]+?(?=[./])|-\w")
_TAKES_PATTERNS = re.compile(r"sed|[gm]?awk|[ef]?grep")
_TAKES_SEPARATOR = re.compile(r"cut|tr|sort|[gm]?awk")
_STARTS_HERE = re.compile(r"[ef]?grep|rg|find|du|ls|tree")
_KEEPS_ERRORS = re.compile(r">&|&>|\|&|2>(?!\s*/dev/null)")
_MAX_NAME_CHARS = 255
_MAX_PATH_CHARS = 4096
_MAX_PATHS = 20_000
_MAX_FOLDERS = 32


class _FinalError(BlockedError):
    """A refusal that is not left to the kernel, even in the author's own words."""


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
        if not err.is_refusal:
            raise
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


def _spellings(word: ShellWord) -> Iterator[str]:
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

    def __init__(
        self, guard: Guard, folder: str, *, whole: bool, has_landlock: bool
    ) -> None:
        """Take a `whole` command's words for values, since the model wrote them all."""
        self._guard = guard
        self._config_guard = replace(guard, fixed_path=True)
        self._whole = whole
        self._has_landlock = has_landlock
        self._start = folder
        # Any `cd` may fail or be in a subshell, so each folder stays possible.
        self._folders = {folder}
        self._paths_left = _MAX_PATHS
        self._named: dict[str, Guard] = {}
        """The real paths that have passed, and the guard that each has passed."""
        self._outputs: set[str] = set()
        self._all_passed = True

    def check(self, steps: list[ShellStep]) -> None:
        """Refuse an option that a value names, and a path outside the guard.

        With Landlock, the author's own words are left for the kernel to refuse.
        """
        for step in with_inner_steps(steps):
            call, takes_options, effects = step.call, True, StepEffects.of(step)
            for word in step.words:
                if takes_options and not word.redirection:
                    self._check_option(word)
                takes_options &= word.text != "--"
                if call and word is call[0] and _INSTALLED.fullmatch(word.text):
                    continue
                try:
                    self._check_word(word, effects)
                except BlockedError as err:
                    is_own = not (self._whole or word.has_value)
                    if not (is_own and self._has_landlock) or isinstance(
                        err, _FinalError
                    ):
                        raise
                    self._all_passed = False
            for folder in self._unnamed_starts(step):
                self._check_answers(folder, effects)
                if not self._has_landlock and self._descends(effects):
                    self._check_below(self._guard, folder)
            if step.program in ("cd", "pushd") and call[1:]:
                self._enter(_known(call[-1].text))

    def sandbox(self, command: Command, search_path: str) -> Sandbox | None:
        """Return the rules for a checked command, unless its words say it all.

        Landlock would keep even `rm` and `ls` out of a folder that holds `private`.
        """
        by_author = not (self._whole or command.runs_a_value)
        if not self._has_landlock or (
            (by_author or self._guard.is_admin)
            and self._all_passed
            and all(map(is_simple, command.steps))
        ):
            return None
        filters = (
            by_author
            and not _KEEPS_ERRORS.search(command.text)
            and all(map(is_filter, command.steps))
        )
        workspace = self._guard.real_workspace
        places = {
            real: guard
            for real, guard in self._named.items()
            if not is_within(real, workspace) and os.path.lexists(real)
        }
        places |= dict.fromkeys({workspace, os.path.realpath(self._start)}, self._guard)
        sandbox = Sandbox()
        sandbox.add_system(self._guard, search_path)
        for real, guard in places.items():
            if guard.allows(real):
                sandbox.add(guard, real, is_filter=filters)
        for real in self._outputs:
            sandbox.add_new_file(real)
        return sandbox

    @cached_property
    def _skills(self) -> list[str]:
        return list(skill_places(self._guard))

    def _descends(self, effects: StepEffects) -> bool:
        return effects.reads_folders or (
            effects.lists_folders and not self._guard.is_admin
        )

    def _unnamed_starts(self, step: ShellStep) -> Iterator[str]:
        """Yield the folder that a program goes through when it is given none."""
        if not _STARTS_HERE.fullmatch(step.program):
            return
        given = (
            operands(step)[1:]
            if step.program.endswith(("grep", "rg"))
            else operands(step)
        )
        for folder in self._folders:
            if not any(
                os.path.lexists(Path(folder, _known(word.text))) for word in given
            ):
                yield folder

    def _check_answers(self, real: str, effects: StepEffects) -> None:
        """Refuse to go through a folder where the program would hang."""
        if (effects.reads_folders or effects.lists_folders) and hangs_below(real):
            raise _FinalError(
                "Command blocked: a disk or network share does not answer, in "
                f"{self._guard.shown(real) or 'the workspace'}"
            )

    def _check_option(self, word: ShellWord) -> None:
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

    def _check_word(self, word: ShellWord, effects: StepEffects) -> None:
        is_value = self._whole or word.has_value
        # The author may name a place in the config folder, but not climb up to it.
        is_fixed = word.has_value or word.text.startswith("/")
        is_fixed &= not (self._whole or word.chosen)
        guard = self._config_guard if is_fixed else self._guard
        deep = self._descends(effects) and (
            not self._has_landlock
            or effects.is_simple
            or (is_value and effects.reads_folders)
        )
        for folder in self._folders:
            paths: Iterable[str] = _spellings(word)
            if word.is_pattern:
                matches = glob.iglob(_known(word.pattern), root_dir=folder)  # noqa: PTH207
                paths = chain(paths, matches)
            for path in paths:
                if self._is_no_path(path, folder, effects.program):
                    continue
                real = self._check(guard, folder, path)
                if word in effects.changed:
                    self._check_change(guard, real)
                if word is not effects.destination:
                    self._check_answers(real, effects)
                    if deep:
                        self._check_below(guard, real)
                self._named[real] = guard
                is_certain = len(self._folders) == 1 and path == word.text
                if is_certain and word in effects.outputs:
                    self._outputs.add(real)

    def _check_change(self, guard: Guard, real: str) -> None:
        if any(is_within(real, place) for place in self._skills):
            raise _FinalError(SKILLS_ARE_FIXED)
        if is_read_only(guard, real):
            raise _FinalError(f"Command blocked: {guard.shown(real)} is read-only")

    def _is_no_path(self, path: str, folder: str, program: str) -> bool:
        if url := _URL.match(path):
            return not os.path.lexists(f"{folder}/{url[1]}")
        if path == "/" and _TAKES_SEPARATOR.fullmatch(program):
            return True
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
