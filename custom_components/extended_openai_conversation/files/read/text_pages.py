"""Read a page of a text."""

from ...documents.private_keys import holds_private_key
from ..errors import FileError
from ..handle import OpenFile
from ..result import Abilities, Citation, Result
from .notes import note_scans, pages_in_view, position_note, section_at
from .paging import Paging, TextPage, cut_page
from .texts import Text, is_utf16

WHOLE_READ_BYTES = 1_048_576
_DOCUMENT_SUFFIXES = (".pdf", ".docx", ".xlsx", ".pptx", ".xls", ".ods", ".msg")


def read_page(
    file: OpenFile, text: Text, paging: Paging | None, abilities: Abilities
) -> Result:
    """Return one page of a text, or with no paging all of it."""
    if paging is None:
        size = text.lines.file.size
        # UTF-16 can grow as it is converted, but only a document grows without bound.
        if size > WHOLE_READ_BYTES and not is_utf16(file):
            raise FileError("text_too_large", "", size=size, limit=WHOLE_READ_BYTES)
        page = TextPage("".join(text.lines.text_from()), 1)
        result = Result({"content": page.content, "size": file.size})
    else:
        page = cut_page(text.lines, paging, abilities.page_size)
        result = _page_result(file, text, page)
    if holds_private_key(page.content):
        raise FileError("access_denied", file.name)
    if guess := text.lines.index.encoding.guess:
        result.data["encoding"] = guess
    if text.recognised or text.extraction.pages_without_text:
        note_scans(result, text, pages_in_view(text, page), vision=abilities.vision)
    sections, line = text.extraction.sections, page.first_line
    number = section_at(sections, line).page
    result.citations = [
        Citation(file.name, number, line, text=page.content, sections=sections)
    ]
    return result


def _page_result(file: OpenFile, text: Text, page: TextPage) -> Result:
    total = text.lines.index.total_lines
    data = {
        "content": page.content,
        "size": file.size,
        "offset": page.first_line,
        "total_lines": total,
        "next_offset": page.next_line,
        "next_column": page.next_column,
        "total_pages": text.extraction.total_pages,
    }
    result = Result({key: value for key, value in data.items() if value is not None})
    if not total:
        result.note("The file is empty.")
    elif page.first_line > total:
        result.note(f"The offset is past the end: the last line is {total}.")
    elif page.first_line > 1:
        result.note(position_note(file, text, page.first_line))
    elif text.lines.file is file and file.name.lower().endswith(_DOCUMENT_SUFFIXES):
        result.note("Despite its name, this file is plain text.")
    return result
