"""EPUB books."""

import posixpath
import re
from typing import BinaryIO
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from ..model import DocumentError
from ..output import Output
from ..text import decode
from .blocks import write_blocks
from .html import html_blocks
from .package import Package, attribute, open_package

# XHTML may write `<title/>`, after which HTML takes the whole chapter for the title.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][\w:-]*+)([^<>]*)/>")


def extract(file: BinaryIO, out: Output) -> None:
    """Write the title, the authors, and the chapters in the order of reading."""
    with open_package(file) as package:
        container = package.xml("META-INF/container.xml")
        path = attribute(container, ".//{*}rootfile", "full-path") or ""
        if (book := package.xml(path)) is None:
            raise DocumentError("damaged_file", "its table of contents is missing")
        chapters = _chapters(book, posixpath.dirname(path))
        if not _encrypted(package).isdisjoint(chapters):
            raise DocumentError(
                "unsupported_format", "an EPUB book with copy protection (DRM)"
            )
        out.set_title(book.findtext("{*}metadata//{*}title"))
        for label, tag in (("Title", "title"), ("Author", "creator")):
            for item in book.iterfind(f"{{*}}metadata//{{*}}{tag}"):
                out.write(f"{label}: {' '.join((item.text or '').split())}")
        for chapter in chapters:
            if (data := package.read(chapter)) is None:
                out.write("[A chapter is missing from the file]")
                continue
            markup = decode(data, None, out.home.country, html=True)
            write_blocks(out, html_blocks(_SELF_CLOSED.sub(r"<\1\2></\1>", markup)))


def _chapters(book: Element, folder: str) -> list[str]:
    paths = {
        item.get("id"): posixpath.join(folder, unquote(item.get("href", "")))
        for item in book.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "html")
    }
    order = (item.get("idref") for item in book.iterfind("{*}spine/{*}itemref"))
    return [posixpath.normpath(paths[key]) for key in order if key in paths]


def _encrypted(package: Package) -> set[str]:
    """Return the parts that are encrypted. Books without DRM do this to fonts."""
    if (root := package.xml("META-INF/encryption.xml")) is None:
        return set()
    return {
        unquote(one.get("URI", "")) for one in root.iterfind(".//{*}CipherReference")
    }
