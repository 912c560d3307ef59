"""The text of a PDF, and pictures of its pages."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
import ctypes
from typing import Any, BinaryIO

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from ...model import DocumentError, Picture
from ...output import Output
from .. import load
from .layout import Cell, arrange
from .lines import PageText

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def extract(file: BinaryIO, out: Output) -> None:
    """Write out every page."""
    with _open(file) as document:
        out.total_pages = len(document)
        for number in range(1, len(document) + 1):
            out.mark(f"Page {number}", number)
            try:
                text = _page_text(document, number - 1)
            except pdfium.PdfiumError:
                out.write("[This page is damaged]")
                continue
            if text:
                out.write(text)
            else:
                out.pages_without_text.append(number)


def render(file: BinaryIO, first: int, count: int) -> tuple[int, list[Picture]]:
    """Return the number of pages, and pictures of some of them."""
    picture = load("picture")
    pictures = []
    with _open(file) as document:
        total = len(document)
        start = max(total + first if first < 0 else first - 1, 0)
        for index in range(start, min(start + count, total)):
            with closing(document[index]) as page:
                # The size in pixels is rounded up.
                scale = (picture.MAX_SIDE - 0.01) / max(page.get_size())
                pictures.append(picture.encode(page.render(scale).to_pil()))
    return total, pictures


@contextmanager
def _open(file: BinaryIO) -> Iterator[Any]:
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as err:
        if err.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DocumentError("password_protected") from err
        raise DocumentError("damaged_file", "it is cut short or corrupt") from err
    with closing(document):
        document.init_forms()
        yield document


def _page_text(document: Any, index: int) -> str:
    with closing(document[index]) as page:
        # Closing the page closes its text pages.
        text = PageText(page.get_textpage())
        if page.get_rotation() != (upright := -90 * text.turns % 360):
            # PDFium orders the words of a line as the page is shown.
            page.set_rotation(upright)
            text = PageText(page.get_textpage())
        extras = list(_annotations(document.formenv, page, text))
        return "\n".join(arrange(text.lines(), extras))


def _annotations(form: Any, page: Any, text: PageText) -> Iterator[Cell]:
    """Yield what was filled in or noted on a page, which is not part of its text."""
    rect = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        said = ""
        if subtype == raw.FPDF_ANNOT_WIDGET:
            said = _field(form, annotation)
        elif subtype in _COMMENTS:
            said = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            said = said and f"[Note: {said}]"
        if said and not raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
            raw.FPDFAnnot_GetRect(annotation, rect)
            yield Cell(*text.upright(rect), said)
        raw.FPDFPage_CloseAnnot(annotation)


def _field(form: Any, widget: Any) -> str:
    """Return a form's field as a tick box, or as its name and value."""
    if form and raw.FPDFAnnot_GetFormFieldType(form, widget) in _BOXES:
        return "[x]" if raw.FPDFAnnot_IsChecked(form, widget) else "[ ]"
    name = value = ""
    if form:
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    if not name:
        # Merging PDFs often drops the form and keeps its widgets.
        value = _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
        name = _string(raw.FPDFAnnot_GetStringValue, widget, b"T")
    return value and f"[{name.rpartition('.')[2] or name}: {value}]"


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16."""
    size = getter(*arguments, None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, units, size)
    return " ".join(bytes(units)[:-2].decode("utf-16-le", "replace").split())
