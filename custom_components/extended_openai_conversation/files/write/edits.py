"""Work out a text file's new bytes, in the encoding and line ends that it has."""

from dataclasses import dataclass
from os.path import commonprefix
import re
from typing import Self

from ..errors import FileError
from ..handle import OpenFile
from ..read.lines import scan

_BOM = "\ufeff"
_QUOTED_CHARS = 50
# The detector's codecs only decode. These are Python's, where the name differs.
_ENCODERS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "utf-8-sig": "utf-8",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}


@dataclass(frozen=True, slots=True)
class Original:
    """A text file before a change. The defaults are those of a new one."""

    name: str
    text: str = ""
    bom: str = ""
    codec: str = "utf-8"

    @classmethod
    def of(cls, file: OpenFile, data: bytes, country: str | None) -> Self:
        """Decode a file as the reader does, but so that no byte is lost."""
        codec = scan(file, country=country).encoding.codec.removeprefix("whatwg-")
        if data.isascii() and codec != "iso-2022-jp":
            codec = "utf-8"
        codec = _ENCODERS.get(codec, codec)
        try:
            text = data.decode(codec, _errors(codec))
            exact = text.encode(codec, _errors(codec)) == data
        except UnicodeError, LookupError:
            exact = False
        if not exact:
            raise FileError("encoding_not_kept", file.name, encoding=codec)
        bom = _BOM if text.startswith(_BOM) else ""
        return cls(file.name, text.removeprefix(bom), bom, codec)

    def replaced(self, content: str) -> bytes:
        """Return the file with other content."""
        if self.bom:
            content = content.removeprefix(_BOM)
        return self._splice(0, len(self.text), content)

    def appended(self, content: str) -> bytes:
        """Return the file with content added, starting on a line of its own."""
        if content and self.text and not {self.text[-1], content[0]} & {"\r", "\n"}:
            content = ("\r\n" if "\r" in content else "\n") + content
        return self._splice(len(self.text), len(self.text), content)

    def edited(self, old: str, new: str) -> bytes:
        """Return the file with one passage replaced. Any line end matches any."""
        text, wanted = _with_lf(self.text), _with_lf(old)
        if (start := text.find(wanted)) < 0:
            raise FileError(
                "text_not_found", self.name, text=f"{old[:_QUOTED_CHARS]}..."
            )
        if text.find(wanted, start + 1) >= 0:
            # Matches that overlap are counted as one.
            count = max(2, text.count(wanted))
            raise FileError("text_not_unique", self.name, count=count)
        end = start + len(wanted)
        if "\r" not in old + new:
            # What is quoted only to find the place keeps its own line ends.
            head = len(commonprefix([old, new]))  # noqa: RUF071
            tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))  # noqa: RUF071
            start, end, new = start + head, end - tail, new[head : len(new) - tail]
        return self._splice(self._position(start), self._position(end), new)

    def _position(self, in_lf_text: int) -> int:
        position = in_lf_text
        for pair in re.finditer("\r\n", self.text):
            if pair.start() >= position:
                break
            position += 1
        return position

    def _line_end(self) -> str:
        """Return the line end that the file uses most."""
        pairs = self.text.count("\r\n")
        counts = {end: self.text.count(end) - pairs for end in "\n\r"} | {"\r\n": pairs}
        return max(counts, key=counts.__getitem__)

    def _splice(self, start: int, end: int, new: str) -> bytes:
        if "\r" not in new:
            new = new.replace("\n", self._line_end())
        try:
            new.encode(self.codec)
        except UnicodeEncodeError as err:
            raise FileError(
                "not_in_encoding",
                self.name,
                encoding=self.codec,
                character=new[err.start],
            ) from err
        text = self.bom + self.text[:start] + new + self.text[end:]
        return text.encode(self.codec, _errors(self.codec))


def _errors(codec: str) -> str:
    """Return the error handler that carries a stray byte there and back."""
    return "surrogatepass" if codec.startswith("utf-16") else "surrogateescape"


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
