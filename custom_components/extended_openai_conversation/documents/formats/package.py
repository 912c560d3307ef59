"""The zip of XML parts that Office, OpenDocument and EPUB files are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
import posixpath
from typing import IO, BinaryIO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile
import zlib

from ..model import DocumentError
from .blocks import SCHEMES

MAX_XML_BYTES = 100_000_000

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

# "Strict" files differ in their namespaces, and in little else.
_STRICT = b'"http://purl.oclc.org/ooxml/%s/'
_USUAL = b'"http://schemas.openxmlformats.org/%s/2006/'
_FAMILIES = (b"wordprocessingml", b"presentationml", b"drawingml", b"officeDocument")


class Link(NamedTuple):
    """A relationship, to another part or to an address outside."""

    kind: str
    target: str


class Package:
    """Parses parts, up to a limit on their unzipped size in all."""

    def __init__(self, archive: ZipFile) -> None:
        """Index the parts, whose names are not case-sensitive."""
        self._archive = archive
        self._entries = {
            entry.filename.lower().replace("\\", "/").lstrip("/"): entry
            for entry in archive.infolist()
        }
        self._size = 0

    def __contains__(self, name: str) -> bool:
        """Return whether there is such a part."""
        return name.lower() in self._entries

    def open(self, name: str) -> IO[bytes]:
        """Open a part that is parsed as a stream, to which the limit does not apply."""
        return self._archive.open(self._entries[name.lower()])

    def read(self, name: str) -> bytes | None:
        """Return the content of a part, if there is such a part."""
        if (entry := self._entries.get(name.lower())) is None:
            return None
        self._size += entry.file_size
        if self._size > MAX_XML_BYTES:
            limit = MAX_XML_BYTES // 10**6
            raise DocumentError("too_complex", f"it unzips to more than {limit} MB")
        with self._archive.open(entry) as stream:
            return stream.read(entry.file_size)

    def xml(self, name: str) -> Element | None:
        """Return the root of a part, if there is such a part."""
        if (data := self.markup(name)) is None:
            return None
        return fromstring(data)  # noqa: S314 - expat bounds entities and fetches none

    def markup(self, name: str) -> bytes | None:
        """Return the XML of a part with the usual namespaces, if there is the part."""
        if (data := self.read(name)) and b"//purl.oclc.org/ooxml/" in data:
            for family in _FAMILIES:
                data = data.replace(_STRICT % family, _USUAL % family)
        return data

    def title(self) -> str | None:
        """Return the title in the document's properties."""
        for link in self.links("").values():
            if link.kind == "core-properties":
                # Faulty properties are no reason to refuse the text.
                with suppress(ParseError):
                    if (properties := self.xml(link.target)) is not None:
                        return properties.findtext("{*}title")
        return None

    def links(self, name: str) -> dict[str, Link]:
        """Return the relationships of a part by id. The package's own go by ""."""
        folder, base = posixpath.split(name)
        root = self.xml(posixpath.join(folder, "_rels", f"{base}.rels"))
        links = {}
        for link in () if root is None else root:
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                path = posixpath.join("/", folder, unquote(target))
                target = posixpath.normpath(path).lstrip("/")
            kind = link.get("Type", "").rpartition("/")[2]
            links[link.get("Id", "")] = Link(kind, target)
        return links


class Part:
    """A part and its relationships."""

    def __init__(self, package: Package, name: str, root: Element) -> None:
        """Read the relationships of the part with this name."""
        self.root = root
        self.package = package
        self.links = package.links(name)

    def follow(self, identifier: str | None) -> Part | None:
        """Return the part that a relationship leads to."""
        link = self.links.get(identifier or "")
        if link is None or (root := self.package.xml(link.target)) is None:
            return None
        return Part(self.package, link.target, root)

    def related(self, *kinds: str) -> Iterator[Part]:
        """Yield the parts of these kinds."""
        for identifier, link in self.links.items():
            if link.kind in kinds and (part := self.follow(identifier)):
                yield part

    def address(self, element: Element | None) -> str | None:
        """Return where a hyperlink leads, if that is the web or a mailbox."""
        link = None if element is None else self.links.get(element.get(f"{R}id", ""))
        if link and link.target.startswith(SCHEMES):
            return link.target
        return None


@contextmanager
def main_part(
    file: BinaryIO, root_name: str, parse: Callable[[bytes], Element] = fromstring
) -> Iterator[Part]:
    """Open the main part of an Office file."""
    with open_package(file) as package:
        links = package.links("").values()
        names = (link.target for link in links if link.kind == "officeDocument")
        if (name := next((one for one in names if one in package), None)) is None:
            raise DocumentError("damaged_file", "its main part is missing")
        root = parse(package.markup(name) or b"")
        if local_name(root) != root_name:
            raise DocumentError("unsupported_format", f"it holds no {root_name}")
        yield Part(package, name, root)


@contextmanager
def open_package(file: BinaryIO) -> Iterator[Package]:
    """Open a package, and name the cause of a failure to read any of it."""
    try:
        with ZipFile(file) as archive:
            yield Package(archive)
    except (BadZipFile, EOFError, NotImplementedError, zlib.error) as err:
        raise DocumentError("damaged_file", "it cannot be unzipped") from err
    except ParseError as err:
        raise DocumentError("damaged_file", "its XML is malformed") from err
    except RecursionError as err:
        raise DocumentError("too_complex", "its elements nest too deeply") from err


def local_name(element: Element) -> str:
    """Return an element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, path: str, name: str) -> str | None:
    """Return an attribute of the first element at a path."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get(name)
