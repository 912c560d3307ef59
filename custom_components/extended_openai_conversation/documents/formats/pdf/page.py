"""Read one page of a PDF, and judge whether its text is of any use."""

from contextlib import closing
import re
from statistics import median
from typing import Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from ...layout import PlacedBlock, PlacedWord, ProseLine, arrange
from .annotations import annotations, attached, place, said
from .characters import UNREADABLE, Characters, Rect
from .strikes import marked, struck_out
from .visibility import is_invisible, picture_area
from .words import Words, direction

_MAX_GIBBERISH = 0.1
_MAX_STAMP_CHARACTERS = 150
# In parts of the page.
_SCAN_AREA = 0.25
_HEAD, _FOOT = 0.06, 0.12
_STAMP_HEIGHT = 0.03
_SCANNER = re.compile(
    r"scan|numéris|digitali[sz]|skan|сканир|扫描|スキャン|스캔", re.IGNORECASE
)


class Page(NamedTuple):
    """What a page holds."""

    blocks: list[PlacedBlock]
    has_text: bool
    """False if its text is missing, gibberish, or only a stamp on a scan."""
    files: list[tuple[str, bytes]]


def read_pdf_page(document: Any, index: int) -> Page:
    """Return a page, counted from 0."""
    try:
        with closing(document[index]) as page:
            return _read(document.formenv, page)
    except pdfium.PdfiumError:
        return Page([ProseLine("[This page is damaged]", 0, 0)], True, [])


def _read(form: Any, page: Any) -> Page:
    # Closing the page closes its text pages.
    characters = Characters(page.get_textpage())
    turns, skew = direction(characters)
    if page.get_rotation() != 90 * turns:
        # PDFium finds the spaces in a line as the page is shown.
        page.set_rotation(90 * turns)
        characters = Characters(page.get_textpage())
    left, bottom, right, top = page.get_bbox()
    words = Words(characters, shown := (left, top, right, bottom), skew)
    has_text = _has_text(page, characters, words, shown)
    if struck := struck_out(page, characters, words, turns):
        words = Words(characters, shown, skew, struck)
    if _is_gibberish(characters.text):
        for group in words.by_turns.values():
            group[:] = [word for word in group if UNREADABLE not in word.text]

    main = words.by_turns.pop(turns, [])
    height = median(word.bottom - word.top for word in main) if main else 10
    files = []
    for kind, annotation in annotations(page):
        if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
            files.append(attached(raw.FPDFAnnot_GetFileAttachment(annotation)))
        elif text := said(form, kind, annotation):
            main.append(_as_word(words.turned(place(annotation), turns), height, text))
    blocks = [b for group in (main, *words.by_turns.values()) for b in arrange(group)]
    if struck:
        blocks = list(map(marked, blocks))
    blocks += (ProseLine(text, 0, 0) for text in words.slanted)
    return Page(blocks, has_text, files)


def _as_word(box: Rect, height: float, text: str) -> PlacedWord:
    """Put a field's text on the first line of its box."""
    left, top, right, bottom = box
    middle = top + min((bottom - top) / 2, height)
    return PlacedWord(left, middle - height / 2, right, middle + height / 2, f" {text}")


def _is_gibberish(text: str) -> bool:
    return text.count(UNREADABLE) > _MAX_GIBBERISH * len(text)


def _has_text(page: Any, characters: Characters, words: Words, shown: Rect) -> bool:
    found = [(turns, word) for turns, all_ in words.by_turns.items() for word in all_]
    text = "".join(word.text for _, word in found).strip()
    if not (text or words.slanted) or _is_gibberish(characters.text):
        return False
    left, top, right, bottom = shown
    if (
        len(text) + sum(map(len, words.slanted)) > _MAX_STAMP_CHARACTERS
        or picture_area(page) < _SCAN_AREA * (right - left) * (top - bottom)
        or is_invisible(characters.handle, 0)
    ):
        return True
    return any(not _is_stamp(word, words.turned(shown, turns)) for turns, word in found)


def _is_stamp(word: PlacedWord, page: Rect) -> bool:
    """Return whether this is small type at the very edge, or speaks of scanning."""
    _, top, _, bottom = page
    height = bottom - top
    return bool(_SCANNER.search(word.text)) or (
        word.bottom - word.top < _STAMP_HEIGHT * height
        and not top + _HEAD * height < word.top < bottom - _FOOT * height
    )
