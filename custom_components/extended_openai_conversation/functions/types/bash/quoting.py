"""Write values into a POSIX shell command.

A value never enters the command's text. The text refers to a variable that holds it,
and a shell does not parse what a variable expands to.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
import re
from typing import Literal

from ...templating.quoting.pieces import HOLE, Pieces, TemplateValue, is_number
from ...values import FunctionError
from .words import ShellStep, ShellWord

_TOKEN = re.compile(
    r"""\\[^\0]|\$?\(\(|\$[({']|\$(?:\w+|[$?#@*!])|<<<|[<>]&|>\|"""
    r"""|<<(?P<tabs>-?)[ \t]*(?P<end>'[^'\0]+'|"[^"\0]+"|\\?[^\s\0;&|<>()`]+)"""
    r"|[\w./-]+|.",
    re.DOTALL,
)
_IN_TEXT = re.compile(r"\\[^\0]|\$\(\(|\$[({]|\$(?:\w+|[$?#@*!])|[\w ]+|.", re.DOTALL)
_TOKENS_INSIDE = {
    "'": re.compile(r"[^'\0]+|.", re.DOTALL),
    "$'": re.compile(r"\\[^\0]|.", re.DOTALL),
    '"': _IN_TEXT,
    "<<": _IN_TEXT,
}
_COMMENT = re.compile(r"[^\n]*")
_CASE = re.compile(r"case\s[^;\n]+?\sin\s")
_DEFAULT = re.compile(r"\w+:?[-=+?]")
_CLOSERS = {
    **dict.fromkeys(("$(", "(", "$((", "(("), ")"),
    "${": "}",
    "`": "`",
    '"': '"',
    "'": "'",
    "$'": "'",
}
_COMMANDS = ("", "$(", "(", "`")
_ARITHMETIC = ("$((", "((")
_MAX_DEPTH = 50


@dataclass(slots=True)
class Command:
    """A command, and the values that it refers to."""

    text: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    steps: list[ShellStep] = field(default_factory=list)
    runs_a_value: bool = False
    """A value names a program, or is part of what an interpreter runs."""


@dataclass(slots=True)
class _Level:
    """The whole command, or a pair of quotes or brackets in it."""

    opener: str
    step: ShellStep | None = None
    word: ShellWord | None = None
    redirection: Literal["<", ">"] | None = None
    in_text: bool = False
    """It is the default in "${name:-default}", where an apostrophe quotes nothing."""
    cases: int = 0
    """How many `case` commands are open, whose patterns end in a lone bracket."""


def to_shell(pieces: Pieces) -> Command:
    """Return the command."""
    skeleton, values = pieces.skeleton()
    command = Command()
    command.text = _Writer(command, values, skeleton, [_Level("")]).write()
    has_choice = any(value.is_chosen for value in pieces.values)
    command.runs_a_value = has_choice and any(
        step.runs_its_input or any(word.chosen for word in (*step.call[:1], *step.code))
        for step in command.steps
    )
    return command


class _Writer:
    """Follows the quotes of a command, to refer to each value in the right way."""

    def __init__(
        self,
        command: Command,
        values: Iterator[TemplateValue],
        text: str,
        levels: list[_Level],
    ) -> None:
        self._command = command
        self._values = values
        self._text = text
        self._at = 0
        self._levels = levels
        self._documents: list[re.Match[str]] = []

    @property
    def _inside(self) -> str:
        return self._levels[-1].opener

    @property
    def _in_arithmetic(self) -> bool:
        for level in reversed(self._levels):
            if level.opener in (*_ARITHMETIC, "$(", "`"):
                return level.opener in _ARITHMETIC
        return False

    def write(self) -> str:
        written = []
        while match := _TOKENS_INSIDE.get(self._inside, _TOKEN).match(
            self._text, self._at
        ):
            self._at = match.end()
            written.append(self._follow(match))
        return "".join(written)

    def _word(self) -> ShellWord:
        """Return the word that is being read, beginning one if there is none."""
        for level in reversed(self._levels):
            if level.opener in _COMMANDS:
                break
            if level.opener in ("<<", *_ARITHMETIC):
                return ShellWord()  # No program gets this as an argument.
        if level.step is None:
            level.step = ShellStep()
            self._command.steps.append(level.step)
        if level.word is None:
            level.word, level.redirection = (
                ShellWord(redirection=level.redirection),
                None,
            )
            level.step.words.append(level.word)
        return level.word

    def _follow(self, match: re.Match[str]) -> str:
        """Take note of a piece. Return what to write for it."""
        piece, inside, level = match[0], self._inside, self._levels[-1]
        if piece == HOLE:
            return self._refer(next(self._values))
        if piece == _CLOSERS.get(inside) and not level.cases:
            self._levels.pop()
        elif inside == "'" or (level.in_text and piece in ("'", "$'")):
            self._word().add(piece, quoted=True)
        elif piece in ("\\", "$") and self._text.startswith(HOLE, self._at):
            # These would otherwise act on the reference that follows.
            self._word().add(piece, quoted=True)
            return piece if inside == "$'" and piece == "$" else f"\\{piece}"
        elif piece[0] == "\\":
            if piece != "\\\n":
                self._word().add(piece[1:], quoted=True)
        elif inside == "$'" or (inside in ('"', "<<") and piece[0] not in "$`"):
            self._word().add(piece, quoted=True)
        elif piece in _CLOSERS:
            self._open(piece)
        elif piece[0] == "$" and piece != "$":
            self._word().add(HOLE, quoted=True)
        elif inside in _COMMANDS and not self._in_arithmetic:
            return self._unquoted(match)
        return piece

    def _open(self, piece: str) -> None:
        if len(self._levels) > _MAX_DEPTH:
            raise FunctionError(f"The command nests more than {_MAX_DEPTH} deep")
        if piece in ("(", "(("):
            self._levels[-1].step = self._levels[-1].word = None
        else:
            self._word().add("" if piece[-1] in "'\"" else HOLE, quoted=True)
        in_text = (
            piece == "${"
            and (self._inside in ('"', "<<") or self._levels[-1].in_text)
            and _DEFAULT.match(self._text, self._at) is not None
        )
        brackets = 2 if piece in _ARITHMETIC else 1
        self._levels += [_Level(piece, in_text=in_text) for _ in range(brackets)]

    def _unquoted(self, match: re.Match[str]) -> str:
        piece, level = match[0], self._levels[-1]
        if piece == "#" and level.word is None:
            comment = _COMMENT.match(self._text, self._at)
            assert comment is not None
            if level.opener != "`":
                self._at = comment.end()
                for _ in range(comment[0].count(HOLE)):
                    next(self._values)
                return ""
        if level.word is None and level.opener in ("$(", "("):
            if _CASE.match(self._text, match.start()):
                level.cases += 1
            elif piece == "esac" and level.cases:
                level.cases -= 1
        if piece[0] not in " \t\n;&|<>)":
            self._word().add(piece, quoted=False)
            return piece
        level.word = None
        if match["end"]:
            self._documents.append(match)
            return f"<<{match['tabs']}{self._delimiter(match)}"
        if piece[0] in "<>":
            level.redirection = "<" if piece[0] == "<" else ">"
        elif piece not in " \t":
            level.step = None
        if piece != "\n":
            return piece
        documents, self._documents = self._documents, []
        return piece + "".join(map(self._here_document, documents))

    def _delimiter(self, start: re.Match[str]) -> str:
        return f"END_OF_DOCUMENT_{len(self._levels)}_{start.start()}"

    def _here_document(self, start: re.Match[str]) -> str:
        """Write a here-document as the kind in which variables are expanded."""
        end = re.sub(r"""['"\\]""", "", start["end"])
        tabs = r"\t*" if start["tabs"] else ""
        last_line = re.compile(rf"(?m)^{tabs}{re.escape(end)}$\n?|\Z")
        stop = last_line.search(self._text, self._at)
        assert stop is not None
        body, self._at = self._text[self._at : stop.start()], stop.end()
        if end != start["end"]:
            body = re.sub(r"[\\$`]", r"\\\g<0>", body)
        if body and not body.endswith("\n"):
            body += "\n"
        levels = [*self._levels, _Level("<<")]
        body = _Writer(self._command, self._values, body, levels).write()
        return f"{body}{self._delimiter(start)}\n"

    def _refer(self, value: TemplateValue) -> str:
        if is_number(value):
            self._word().add(value.text, quoted=True)
            return value.text
        # Arithmetic does evaluate what a variable holds.
        if self._in_arithmetic:
            if not re.fullmatch(r"-?[0-9]+", value.text):
                raise FunctionError("Only a whole number can go into shell arithmetic")
            return value.text
        self._word().add_value(value)
        name = f"_value_{len(self._command.variables) + 1}"
        self._command.variables[name] = value.text
        if self._inside in ('"', "<<"):
            return f"${{{name}}}"
        if self._inside in ("'", "$'"):
            return f"""'"${{{name}}}"{self._inside}"""
        return f'"${{{name}}}"'
