"""What a page shows: whether text is cut away, and how much of it is pictures."""

import ctypes
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

_MAX_OUTLINE_POINTS = 16
_MAX_OBJECTS = 2000


def is_clipped(textpage: Any, index: int) -> bool:
    """Return whether all that is drawn with a character lies outside its frame."""
    drawn = raw.FPDFText_GetTextObject(textpage, index)
    clip = raw.FPDFPageObj_GetClipPath(drawn)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        if not 0 < count <= _MAX_OUTLINE_POINTS:
            continue
        x, y = ctypes.c_float(), ctypes.c_float()
        xs, ys = [], []
        for point in range(count):
            segment = raw.FPDFClipPath_GetPathSegment(clip, path, point)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            xs.append(x.value)
            ys.append(y.value)
        left, bottom, right, top = _bounds(drawn)
        if right < min(xs) or left > max(xs) or top < min(ys) or bottom > max(ys):
            return True
    return False


def is_invisible(textpage: Any, index: int) -> bool:
    """Return whether a character is of the kind that recognition lays over a scan."""
    mode = raw.FPDFTextObj_GetTextRenderMode(
        raw.FPDFText_GetTextObject(textpage, index)
    )
    return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def picture_area(page: Any) -> float:
    """Return the area of a page's pictures, and of the groups that hold one."""
    area = 0.0
    for index in range(min(raw.FPDFPage_CountObjects(page), _MAX_OBJECTS)):
        if _holds_picture(drawn := raw.FPDFPage_GetObject(page, index)):
            left, bottom, right, top = _bounds(drawn)
            area += (right - left) * (top - bottom)
    return area


def _holds_picture(drawn: Any) -> bool:
    if (kind := raw.FPDFPageObj_GetType(drawn)) != raw.FPDF_PAGEOBJ_FORM:
        return bool(kind == raw.FPDF_PAGEOBJ_IMAGE)
    count = min(raw.FPDFFormObj_CountObjects(drawn), _MAX_OBJECTS)
    return any(
        _holds_picture(raw.FPDFFormObj_GetObject(drawn, i)) for i in range(count)
    )


def _bounds(drawn: Any) -> list[float]:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(drawn, *sides)
    return [side.value for side in sides]
