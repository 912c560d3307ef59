"""What was filled in, noted or attached on a PDF's page, and is no part of its text."""

from collections.abc import Callable, Iterator
import ctypes
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

from .characters import Rect

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def annotations(page: Any) -> Iterator[tuple[int, Any]]:
    """Yield the kind and the handle of each annotation that is shown."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind != raw.FPDF_ANNOT_LINK and not (
                raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN
            ):
                yield kind, annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def place(annotation: Any) -> Rect:
    """Return an annotation's box."""
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    left, right = sorted((rect.left, rect.right))
    bottom, top = sorted((rect.bottom, rect.top))
    return left, top, right, bottom


def said(form: Any, kind: int, annotation: Any) -> str:
    """Return the text of a field or a note, if it has any."""
    if kind == raw.FPDF_ANNOT_WIDGET:
        return _field(form, annotation)
    if kind in _COMMENTS and (
        note := string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    ):
        return f"[Note: {note}]"
    return ""


def attached(attachment: Any) -> tuple[str, bytes]:
    """Return the name and the content of an embedded file."""
    size = ctypes.c_ulong()
    raw.FPDFAttachment_GetFile(attachment, None, 0, size)
    content = ctypes.create_string_buffer(size.value)
    raw.FPDFAttachment_GetFile(attachment, content, size.value, size)
    return string(raw.FPDFAttachment_GetName, attachment), content.raw


def _field(form: Any, widget: Any) -> str:
    """Return a form's field as a tick box, or as its name and value."""
    if form and raw.FPDFAnnot_GetFormFieldType(form, widget) in _BOXES:
        return "[x]" if raw.FPDFAnnot_IsChecked(form, widget) else "[ ]"
    name = value = ""
    if form:
        value = string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        name = string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        name = name or string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    if not name:
        # Merging PDFs often drops the form and keeps its widgets.
        value = string(raw.FPDFAnnot_GetStringValue, widget, b"V")
        name = string(raw.FPDFAnnot_GetStringValue, widget, b"T")
    return value and f"[{name.rpartition('.')[2] or name}: {value}]"


def string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16."""
    size = getter(*arguments, None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, units, size)
    return " ".join(bytes(units)[:-2].decode("utf-16-le", "replace").split())
