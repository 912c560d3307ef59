"""Paging in small blocks agrees with splitting the whole text."""

from contextlib import contextmanager
from tempfile import gettempdir
from unittest.mock import patch

from hypothesis import given, strategies as st

from custom_components.extended_openai_conversation.documents.text import Encoding
from custom_components.extended_openai_conversation.files.handle import OpenFile
from custom_components.extended_openai_conversation.files.read import lines
from custom_components.extended_openai_conversation.files.read.paging import (
    Paging,
    cut_page,
)

from .common import examples, made_of

UTF8 = Encoding("utf-8", None)
TEXTS = made_of(*"a \n\r\x0c\x85é€😀\u2028\ufeff", "\r\n", "long" * 5, most=25)
BLOCKS = st.integers(5, 16)
SIZES = st.integers(1, 30)


@contextmanager
def indexed(block, *parts):
    """Yield a file that was scanned each time that it grew."""
    file, index = OpenFile.temporary(gettempdir(), "a.txt"), None
    with patch.multiple(lines, BLOCK_BYTES=block, MIN_GROWING_BYTES=4, _SAMPLE_BYTES=2):
        for part in parts:
            file.append(part.encode())
            file.refresh()
            index = lines.scan(file, index, UTF8)
        yield lines.Lines(file, index)
    file.close()


def clean(text):
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@examples(150)
@given(TEXTS, TEXTS, BLOCKS, st.integers(0, 4), SIZES)
def test_pages_joined_are_the_text(first, more, block, limit, size):
    pages, paging = [], Paging(limit=limit)
    with indexed(block, first, more) as text:
        for _ in range(len(first + more) + 1):
            pages.append((page := cut_page(text, paging, size)).content)
            if not page.next_line:
                break
            paging = Paging(
                offset=page.next_line, limit=limit, column=page.next_column or 0
            )
    assert "".join(pages) == clean(first + more)
    assert max(map(len, pages)) <= size


@examples(150)
@given(
    TEXTS,
    BLOCKS,
    SIZES,
    st.lists(st.tuples(st.integers(-5, 6), st.integers(1, 3), SIZES), max_size=4),
)
def test_pages_in_any_order(whole, block, size, wanted):
    *ended, last = clean(whole).split("\n")
    # A file that is only a byte order mark has one empty line.
    rows = [f"{row}\n" for row in ended] + [last] * bool(last or whole == "\ufeff")
    with indexed(block, whole) as text:
        assert text.index.total_lines == len(rows)
        for offset, limit, column in wanted:
            rest = rows[offset if offset < 0 else max(offset - 1, 0) :][:limit] or [""]
            rest[0] = rest[0][min(column - 1, len(rest[0].removesuffix("\n"))) :]
            while len(rest) > 1 and len("".join(rest)) > size:
                rest.pop()
            paging = Paging(offset=offset, limit=limit, column=column)
            assert cut_page(text, paging, size).content == "".join(rest)[:size]
