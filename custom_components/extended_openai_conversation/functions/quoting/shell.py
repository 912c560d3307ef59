"""Write values into a POSIX shell command.

A value never enters the command's text. The text refers to a variable that holds it,
and a shell does not parse what a variable expands to.
"""

from dataclasses import dataclass, field
import re

from ..base import FunctionError
from .pieces import HOLE, Pieces, Value, fill, is_number

_TOKEN = re.compile(
    r"""\\.|\$\(\(|\$[({]|<<<|<<-?[ \t]*(?P<quote>['"\\]?)(?P<end>[\w.-]+)['"]?|.""",
    re.DOTALL,
)
_CLOSERS = {"$(": ")", "(": ")", "$((": ")", "${": "}", "`": "`", '"': '"', "'": "'"}
_COMMAND_START = re.compile(r"(?:\A|[;&|(`\n]|\b(?:then|do|else|exec))\s*['\"]?\Z")


@dataclass(slots=True)
class Command:
    """A command, and the values that it refers to."""

    text: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    runs_a_value: bool = False
    """A value stands where the name of a program does."""


def to_shell(pieces: Pieces) -> Command:
    """Return the command."""
    return _Writer(pieces).write()


class _Writer:
    """Follows the quotes of a command, to refer to each value in the right way."""

    def __init__(self, pieces: Pieces) -> None:
        self._rest, self._values = pieces.skeleton()
        self._command = Command()
        self._open: list[str] = []
        self._documents: list[tuple[str, bool]] = []

    def write(self) -> Command:
        while match := _TOKEN.match(self._rest):
            inside = self._open[-1] if self._open else ""
            piece = match[0]
            if inside == "'" or piece == f"\\{HOLE}":
                piece = piece[0]
            self._rest = self._rest[len(piece) :]
            if piece == HOLE:
                self._put(next(self._values), inside)
                continue
            # These would otherwise act on the reference that follows.
            if piece in ("\\", "$") and inside != "'" and self._rest.startswith(HOLE):
                piece = f"\\{piece}"
            self._command.text += piece
            self._follow(piece, inside, match)
        return self._command

    def _follow(self, piece: str, inside: str, match: re.Match[str]) -> None:
        if piece == _CLOSERS.get(inside):
            self._open.pop()
        elif inside == "'" or (inside in ('"', "<<") and piece[0] not in "$`"):
            pass
        elif piece in _CLOSERS:
            self._open += [piece] * (2 if piece == "$((" else 1)
        elif "$((" in self._open:
            pass
        elif match["end"]:
            self._documents.append((match["end"], bool(match["quote"])))
        elif piece == "#" and self._command.text[-2:-1] in " \t\n;" and inside != "${":
            self._take_until(r"(?=\n)|\Z", as_is=False)
        elif piece == "\n":
            self._here_documents()

    def _here_documents(self) -> None:
        while self._documents:
            end, quoted = self._documents.pop(0)
            last_line = rf"(?m)^\t*{re.escape(end)}$\n?|\Z"
            if quoted:  # Nothing is expanded here, so a value goes in as it is.
                start = len(self._command.text)
                self._take_until(last_line, as_is=True)
                body = self._command.text[start:].rstrip("\n").split("\n")[:-1]
                if end in (line.lstrip("\t") for line in body):
                    raise FunctionError(f"A value cannot hold the line {end}")
                continue
            stop = re.search(last_line, self._rest)
            assert stop is not None
            self._rest, after = self._rest[: stop.end()], self._rest[stop.end() :]
            outer, self._open = self._open, ["<<"]
            pending, self._documents = self._documents, []
            self.write()
            self._rest, self._open, self._documents = after, outer, pending

    def _take_until(self, pattern: str, *, as_is: bool) -> None:
        stop = re.search(pattern, self._rest)
        assert stop is not None
        taken, self._rest = self._rest[: stop.end()], self._rest[stop.end() :]
        self._command.text += fill(
            taken, self._values, lambda value: value.text if as_is else ""
        )

    def _put(self, value: Value, inside: str) -> None:
        command = self._command
        if is_number(value):
            command.text += value.text
            return
        # Arithmetic does evaluate what a variable holds.
        if "$((" in self._open and not re.fullmatch(r"-?[0-9]+", value.text):
            raise FunctionError("Only a whole number can go into shell arithmetic")
        in_text = inside == "<<" or (
            inside in ("'", '"') and command.text[-1] != inside
        )
        if (
            not in_text
            and "$((" not in self._open
            and _COMMAND_START.search(command.text)
        ):
            command.runs_a_value = True
        name = f"value_{len(command.variables) + 1}"
        command.variables[name] = value.text
        if inside == "'":
            command.text += f"""'"${{{name}}}"'"""
        elif inside in ('"', "<<") or "$((" in self._open:
            command.text += f"${{{name}}}"
        else:
            command.text += f'"${{{name}}}"'
