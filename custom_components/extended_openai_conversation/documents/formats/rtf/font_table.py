"""The fonts of an RTF document, each of which says how its bytes are decoded."""

from ...text import codec_of
from .syntax import Control, Group, find

# The code page for each value of `\fcharset`. Symbols keep their codes.
_CHARSETS = {
    0: "cp1252",
    2: "latin-1",
    77: "mac-roman",
    128: "cp932",
    129: "cp949",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
    255: "cp850",
}
_PLATFORMS = {"mac": "mac-roman", "pc": "cp437", "pca": "cp850"}


class FontTable:
    """The name and the codec of each font, by its number."""

    def __init__(self, document: Group) -> None:
        """Read the table and the document's own code page."""
        self.default = 0
        self.names: dict[int, str] = {}
        self._codecs: dict[int, str] = {}
        self._codec = "cp1252"
        self._last = 0
        for word, value in (item for item in document if isinstance(item, Control)):
            if word == "ansicpg":
                self._codec = codec_of(f"cp{value}") or self._codec
            elif word == "deff":
                self.default = value
            elif word in _PLATFORMS:
                self._codec = _PLATFORMS[word]
        table = find(document, "fonttbl")
        # Each font may or may not have a group of its own.
        for group in (table, *(item for item in table if isinstance(item, list))):
            self._read(group)

    def _read(self, group: Group) -> None:
        for item in group:
            match item:
                case Control("f", number):
                    self._last = number
                case Control("fcharset", charset) if charset in _CHARSETS:
                    self._codecs[self._last] = _CHARSETS[charset]
                case bytearray() if name := item.decode("latin-1").strip("; "):
                    self.names.setdefault(self._last, name)

    def decode(self, data: bytearray, font: int) -> str:
        """Return the text that bytes stand for in a font."""
        return bytes(data).decode(self._codecs.get(font, self._codec), "replace")
