"""Text on one line, in which raised digits and fractions keep their value."""

from dataclasses import dataclass
import re
from unicodedata import normalize

from ..blocks import superscript

# In sizes of the font.
TOUCHING = 0.1
RAISED = 0.2

_EXPONENT = re.compile(r"[\d\u2212+-]+[,)]?")
_SUPERSCRIPTS = superscript("0123456789+-")


@dataclass(slots=True)
class Phrase:
    """Words that follow each other on a line."""

    turns: int
    baseline: float
    size: float
    left: float
    right: float
    bottom: float
    """Of its last word as PDFium gives it, which differs from font to font."""
    text: str
    is_script: bool = False
    """Whether it ends in raised or lowered text."""
    raised_from: int | None = None
    """Where the raised text begins that it ends in."""

    def add(self, text: str, rise: float, *, is_spaced: bool) -> None:
        """Go on with text that stands so far above the baseline."""
        if rise <= RAISED:
            self.raised_from = None
        else:
            self.raised_from = self.raised_from or len(self.text)
            text = text if is_spaced else self._raised(text)
        self.is_script = abs(rise) > TOUCHING
        self.text += f" {text}" if is_spaced else text

    def end_numerator(self) -> bool:
        """Put a slash after raised digits that can be the top of a fraction."""
        if (start := self.raised_from) is None:
            return False
        before, raised = self.text[:start], normalize("NFKC", self.text[start:])
        is_exponent = before[-1].isalpha() and raised[0] != " "
        if is_exponent or not (digits := raised.lstrip(" ^")).isdigit():
            return False
        self.text = f"{before} {digits}/"
        return True

    def _raised(self, text: str) -> str:
        """Keep small, raised digits from becoming part of the number or word before."""
        last = self.text[-1]
        if not _EXPONENT.fullmatch(text):
            return text
        if last in _SUPERSCRIPTS or (last.isdigit() and not self.is_script):
            return superscript(text.replace("\u2212", "-"))
        # Square and cubic metres are searched for as m2 and m3.
        return text if self.is_script or last == "m" else f"^{text}"
