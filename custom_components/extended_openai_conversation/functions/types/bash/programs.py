"""What common programs do with the paths that they are given."""

from dataclasses import dataclass
from itertools import pairwise
import re
from typing import Self

from ...templating.quoting.pieces import HOLE
from .words import ShellStep, ShellWord

# These open no path but those in their words, unless given one of these options.
_SIMPLE = {
    **dict.fromkeys(("cat", "head", "tail", "wc", "cut", "tr", "uniq"), ""),
    **dict.fromkeys(("echo", "printf", "pwd", "cd", "test", "stat"), ""),
    **dict.fromkeys(("mkdir", "rmdir", "touch", "tee", "xxd"), ""),
    "grep": "dRr",
    "ls": "R",
    "file": "CfM",
    "sort": "oT",
    "cp": "alRrSsTt",
    "mv": "STt",
    "rm": "Rr",
}
# These name a file that they could not open only on their error stream.
_FILTERS = ("grep", "cat", "head", "tail", "wc", "cut", "tr", "sort", "uniq")
_CHANGES_ALL = ("mv", "rm", "rmdir", "mkdir", "touch", "ln", "truncate", "chmod")
_IN_PLACE_OR_TARGET = re.compile(r"-[A-Za-z]*[it]|--in-place|--target")
_CHANGES_LAST = ("cp", "rsync", "uniq", "xxd")
_OUTPUT_OPTION = re.compile(r"-[A-Za-z]*[oO]|--output(?:-document)?")
_READS_FOLDERS = re.compile(
    r"(?:rg|tar|zip|cp|mv|scp|rsync|diff) |[ef]?grep (?:.* )?-(?:\w*[rR]|-\S*rec)"
)
_LISTS_FOLDERS = re.compile(r"(?:find|du|tree) |ls (?:.* )?-(?:\w*R|-rec)")


@dataclass(frozen=True, slots=True)
class StepEffects:
    """What is known of how one step uses files."""

    program: str
    reads_folders: bool
    lists_folders: bool
    is_simple: bool
    outputs: set[ShellWord]
    """The words that name a file which it creates or writes to."""
    changed: set[ShellWord]
    """Those, and the words that name what it moves, removes or edits."""
    destination: ShellWord | None
    """Where it copies or moves to. What is there already is not read."""

    @classmethod
    def of(cls, step: ShellStep) -> Self:
        """Judge a step by its program and options."""
        line = " ".join([step.program, *(word.text for word in step.call[1:]), ""])
        outputs = _outputs(step)
        return cls(
            step.program,
            reads_folders=_READS_FOLDERS.match(line) is not None,
            lists_folders=_LISTS_FOLDERS.match(line) is not None,
            is_simple=is_simple(step),
            outputs=outputs,
            changed={*outputs, *_edited(step)},
            destination=_destination(step),
        )


def operands(step: ShellStep) -> list[ShellWord]:
    """Return the arguments that are neither options nor the author's numbers."""
    return [
        word
        for word in step.call[1:]
        if word.chosen or not (word.text.startswith("-") or word.text.isdigit())
    ]


def _outputs(step: ShellStep) -> set[ShellWord]:
    words = [word for word in step.words if word.redirection == ">"]
    if step.program in ("curl", "wget", "sort"):
        words += (
            word
            for before, word in pairwise(step.call)
            if _OUTPUT_OPTION.fullmatch(before.text)
        )
    elif step.program == "tee":
        words += operands(step)
    # As in 2>&1 and -o -
    return {word for word in words if not re.fullmatch(r"\d|-", word.text)}


def _destination(step: ShellStep) -> ShellWord | None:
    if step.program in ("cp", "mv") and not _has_option(step, _IN_PLACE_OR_TARGET):
        return step.call[-1]
    return None


def _has_option(step: ShellStep, option: re.Pattern[str]) -> bool:
    return any(option.match(word.text) for word in step.call)


def _edited(step: ShellStep) -> list[ShellWord]:
    if step.program in _CHANGES_ALL or (
        step.program in ("sed", "cp") and _has_option(step, _IN_PLACE_OR_TARGET)
    ):
        return operands(step)
    return operands(step)[1:][-1:] if step.program in _CHANGES_LAST else []


def is_simple(step: ShellStep) -> bool:
    """Return whether a step's words show every path that it opens."""
    words = [word for word in step.words if not word.redirection]
    if any(map(_expands_unseen, step.words)):
        return False
    if not words:
        return True
    if step.program == "cd" and not operands(step):
        return False
    if (unsafe := _SIMPLE.get(words[0].text)) is None:
        return False
    return not any(
        word.text.startswith("-")
        and (re.match("--.", word.text) or set(word.text) & set(unsafe))
        for word in words
    )


def is_filter(step: ShellStep) -> bool:
    """Return whether a step's output can name only files that it was able to read."""
    if any(word.is_pattern and "/" in word.text for word in step.words):
        return False
    return not step.words or (step.words[0].text in _FILTERS)


def _expands_unseen(word: ShellWord) -> bool:
    """Return whether a shell may make other paths of a word than `glob` does."""
    if HOLE in word.text or "{" in word.text or word.text.startswith("~"):
        return True
    return word.is_pattern and re.search(r"\[|(?:^|/)\.[^/]", word.text) is not None
