"""Tell logs and tables from prose. They are cut, ranked and embedded differently."""

from enum import IntEnum
import re

from ....files.read.texts import Text

_LOG_NAME = re.compile(
    r"(?:\.(?:log|jsonl|ndjson)|(?:^|/)syslog)(?:[._-](?:\d+|old|gz|txt|fault))*$",
    re.IGNORECASE,
)
_TABLE_NAME = re.compile(r"\.(?:[ct]sv|xls[xmb]?|ods)(?:\.gz)?$", re.IGNORECASE)
_TIME_STAMP = re.compile(r".{0,40}\d:\d\d:\d\d")
_SAMPLE_CHARS = 4000
_MIN_LINES = 5


class Genre(IntEnum):
    """What kind of text a file holds."""

    PROSE = 0
    TABLE = 1
    LOG = 2


def genre_by_name(path: str) -> Genre:
    """Return what a file's name says that it is."""
    if _LOG_NAME.search(path):
        return Genre.LOG
    return Genre.TABLE if _TABLE_NAME.search(path) else Genre.PROSE


def genre_of(text: Text) -> Genre:
    """Return what a file is by its name, or else by its first lines."""
    if genre := genre_by_name(text.lines.file.name):
        return genre
    start = next(text.lines.text_from(), "")[:_SAMPLE_CHARS]
    # The last line may be cut short, and a traceback's lines are indented.
    lines = [line for line in start.split("\n")[:-1] if line[:1].strip()]
    if text.extraction.sections or len(lines) < _MIN_LINES:
        return Genre.PROSE
    if 2 * sum(bool(_TIME_STAMP.match(line)) for line in lines) > len(lines):
        return Genre.LOG
    for delimiter in "\t;,":
        counts = {line.count(delimiter) for line in lines}
        if len(counts) == 1 and counts.pop() > 1:
            return Genre.TABLE
    return Genre.PROSE
