"""The words of a shell command, as far as they are known before it runs."""

from dataclasses import dataclass, field
import glob
import re
from typing import Literal

from ...templating.quoting.pieces import HOLE, TemplateValue

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_BEFORE_PROGRAM = re.compile(
    r"[!{]|if|then|elif|else|while|until|do|exec|command|time|env|sudo|nice|nohup"
    r"|timeout|xargs|busybox|setsid|-.*|[\d.]+[smh]?"
)
SHELLS = re.compile(r"(?:a|ba|da|k|z)?sh|eval")
_INTERPRETERS = re.compile(
    rf"{SHELLS.pattern}|\.|source|trap|python[\d.]*|perl|ruby|node|php|[gm]?awk|sed"
)


@dataclass(slots=True, eq=False)
class ShellWord:
    """A word without its quotes. A HOLE stands for what the shell will expand."""

    text: str = ""
    pattern: str = ""
    """The same, with the wildcards that were quoted made harmless."""
    redirection: Literal["<", ">"] | None = None
    has_value: bool = False
    chosen_from: int | None = None
    """Where the first value that may be the model's begins."""

    def add(self, text: str, *, quoted: bool) -> None:
        """Append the author's text."""
        self.text += text
        self.pattern += glob.escape(text) if quoted else text

    def add_value(self, value: TemplateValue) -> None:
        """Append a value."""
        self.has_value = True
        if not (value.fixed or self.chosen):
            self.chosen_from = len(self.text)
        self.add(value.text, quoted=True)

    @property
    def is_pattern(self) -> bool:
        """Return whether the shell will look for files that match this."""
        return self.pattern != glob.escape(self.text)

    @property
    def chosen(self) -> bool:
        """Return whether the model may have a say in this word."""
        return self.chosen_from is not None


@dataclass(slots=True)
class ShellStep:
    """A simple command: a program with its arguments and redirections."""

    words: list[ShellWord] = field(default_factory=list)

    @property
    def call(self) -> list[ShellWord]:
        """Return the program and its arguments."""
        words = [word for word in self.words if not word.redirection]
        for number, word in enumerate(words):
            own_text = word.text[: word.chosen_from]
            if not _ASSIGNMENT.match(own_text) and (
                word.chosen or not _BEFORE_PROGRAM.fullmatch(own_text)
            ):
                return words[number:]
        return []

    @property
    def program(self) -> str:
        """Return the name of the program, without its folder."""
        call = self.call
        return call[0].text.rpartition("/")[2].replace(HOLE, "") if call else ""

    @property
    def code(self) -> list[ShellWord]:
        """Return the arguments that the program runs, or runs the file of."""
        program, arguments = self.program, self.call[1:]
        if program in ("eval", "ssh", "sqlite3"):
            return arguments
        if not _INTERPRETERS.fullmatch(program):
            return []
        code: list[ShellWord] = []
        before = ""
        for word in arguments:
            is_operand = before not in ("-v", "-F") and not word.text.startswith("-")
            if (is_operand and not code) or (before == "-e" and program == "sed"):
                code.append(word)
            before = word.text
        return code

    @property
    def runs_its_input(self) -> bool:
        """Return whether this is an interpreter that was given no code."""
        return bool(_INTERPRETERS.fullmatch(self.program)) and not self.code
