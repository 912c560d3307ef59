"""What a font says beyond the letters: that text is struck out, or is symbols."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

UNKNOWN_SYMBOL = "[symbol]"

# Programs store a symbol under its code in the font, or under that code plus this.
_PRIVATE_USE = 0xF000
_LAST_CODE = 0xFF
# Or they store the character that has this code in Windows, such as Ÿ for 0x9F.
_TYPED = {bytes([code]).decode("cp1252", "ignore"): code for code in range(0x80, 0xA0)}


def _glyphs(runs: dict[int, str]) -> dict[int, str]:
    """Return a font's glyphs by code, from the first code of each unbroken run."""
    return {
        code: glyph
        for first, glyphs in runs.items()
        for code, glyph in enumerate(glyphs, first)
    }


# Each glyph is the commonest character of its shape, so that a box is always ☐.
# fmt: off
_SYMBOL_FONTS = {
    "symbol": _glyphs({
        0x21: "!∀#∃%&∋()*+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~",
        0xA0: "€ϒ′≤/∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",  # noqa: RUF001
        0xBF: "↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",  # noqa: RUF001
        0xF1: "⟩∫",
    }),
    "wingdings": _glyphs({
        0x21: "✏✂", 0x28: "☎✆✉", 0x36: "⌛", 0x43: "👍👎☜☞", 0x4A: "☺😐☹", 0x4E: "☠",
        0x51: "✈☼", 0x54: "❄", 0x6C: "●○■☐☐❑❒◆◆◆❖◆☒",
        0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x9E: "·•▪○○○◉◎○▪☐", 0xAB: "★",
        0xD8: "➢", 0xDF: "←→↑↓", 0xE7: "←→↑↓", 0xEF: "⇦⇨⇧⇩", 0xFB: "✗✓☒☑",
    }),
    "wingdings 2": _glyphs({
        0x2A: "☐", 0x4F: "✗✓☒☑☒☒⊗⊗", 0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
        0x96: "•●●○○○◉◉◉▪▪■■☐☐☐☐▣▣▣",
    }),
    "wingdings 3": _glyphs({0x21: "←→↑↓", 0x66: "←→↑↓", 0x70: "▲▼△▽◀▶"}),
    "webdings": _glyphs({0x33: "◀▶▲▼", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"}),  # noqa: E501
    "marlett": _glyphs({0x61: "✓✓", 0x72: "✗"}),
    "zapf dingbats": _glyphs({
        0x22: "✂✂✂☎✆✇✈✉☛☞", 0x33: "✓✓✗✗✗✗", 0x48: "★", 0x6C: "●○■☐☐☐☐▲▼◆❖",
        0xA8: "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿→→↔↕",
    }),
}
# fmt: on
_SYMBOL_FONTS["zapfdingbats"] = _SYMBOL_FONTS["zapf dingbats"]


class Struck(str):
    """A piece of text that is struck out. `joined` marks it."""

    __slots__ = ()


class Font(NamedTuple):
    """The properties of a font that change what its text means."""

    name: str = ""
    struck: bool = False

    @property
    def is_plain(self) -> bool:
        """Return whether text in this font means what it spells."""
        return not self.struck and self.name.lower() not in _SYMBOL_FONTS

    def piece(self, text: str) -> str:
        """Return text as it looks in this font, to be `joined` with the next."""
        if glyphs := _SYMBOL_FONTS.get(self.name.lower()):
            text = "".join(_glyph(character, glyphs) for character in text)
        return Struck(text) if self.struck else text


def _glyph(character: str, glyphs: dict[int, str]) -> str:
    code = _TYPED.get(character, ord(character))
    if _PRIVATE_USE <= code <= _PRIVATE_USE + _LAST_CODE:
        code -= _PRIVATE_USE
    elif code > _LAST_CODE or character == "\xa0":
        return character
    return chr(code) if code <= ord(" ") else glyphs.get(code, UNKNOWN_SYMBOL)


def join_pieces(pieces: Iterable[str]) -> str:
    """Join pieces of text, with one mark around each stretch that is struck out."""
    pieces = list(pieces)
    if Struck not in map(type, pieces):
        return "".join(pieces)
    parts = []
    for kind, stretch in groupby(filter(None, pieces), type):
        text = "".join(stretch)
        if kind is Struck and (words := text.strip()):
            text = text.replace(words, f"[struck out: {words}]", 1)
        parts.append(text)
    return "".join(parts)
