"""What the parts of the sample household are added to."""

from datetime import date
from pathlib import Path
from random import Random
from typing import NamedTuple


class Question(NamedTuple):
    """What somebody asks, and the right answer."""

    text: str
    answer: str
    path: str
    """The file that has the answer, with * for several. Empty if none has."""
    needs: str
    """The tool that suits the question."""


class Household:
    """Files by their paths, and questions about them."""

    def __init__(self, year: int) -> None:
        """Start empty."""
        self.year = year
        self.random = Random(1)
        self.files: dict[str, bytes] = {}
        self.dates: dict[str, date] = {}
        """The own dates of the documents that have one."""
        self.questions: list[Question] = []

    def day(self, month: int, day: int) -> date:
        """Return a day of the household's year."""
        return date(self.year, month, day)

    def add(self, path: str, content: str | bytes, day: date | None = None) -> None:
        """Add a file."""
        self.files[path] = content.encode() if isinstance(content, str) else content
        if day:
            self.dates[path] = day

    def ask(
        self, text: str, answer: object, path: str, needs: str = "search_files"
    ) -> None:
        """Add a question."""
        self.questions.append(Question(text, str(answer), path, needs))

    def write(self, folder: Path) -> None:
        """Save the files."""
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
