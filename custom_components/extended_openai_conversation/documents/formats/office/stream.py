"""XML that is parsed only as far as it has been read.

A whole tree takes up to twenty times the memory of its XML.
"""

from collections.abc import Container, Iterator
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

# Small trees are quicker to build, read and throw away than large ones.
_STEP_BYTES = 16 * 1024


class Stream:
    """A tree that grows at its end while its beginning is thrown away."""

    def __init__(self, containers: Container[str]) -> None:
        """Take the tags of the elements that may be of any size."""
        self._rest = memoryview(b"")
        self._containers = containers
        builder = TreeBuilder()
        self._top = builder.start("top", {})
        self._parser = XMLParser(target=builder)  # noqa: S314 - as in Package.xml
        self._has_ended = False

    def start(self, data: bytes) -> Element:
        """Return the root, of which only a little is there yet."""
        self._rest = memoryview(data)
        while not len(self._top):
            self._parse_more()
        return self._top[0]

    def children(self, parent: Element) -> Iterator[Element]:
        """Yield an element's children, once.

        Each is whole, but for a long container, of which its properties are there.
        """
        unfinished = None
        while self._may_grow(parent):
            finished = parent[:-1]
            del parent[:-1]
            yield from finished
            if len(parent) and parent[0] is unfinished:
                yield unfinished
                del parent[0]
            else:
                if len(parent) and parent[0].tag in self._containers:
                    unfinished = parent[0]
                self._parse_more()
        yield from parent

    def _may_grow(self, element: Element) -> bool:
        if self._has_ended:
            return False
        last = self._top
        while last is not element and len(last):
            last = last[-1]
        return last is element

    def _parse_more(self) -> None:
        self._parser.feed(self._rest[:_STEP_BYTES])
        self._rest = self._rest[_STEP_BYTES:]
        if not self._rest:
            self._parser.close()
            self._has_ended = True
