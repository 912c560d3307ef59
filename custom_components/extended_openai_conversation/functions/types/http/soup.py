"""CSS selectors, with the parsers of core's scrape. All of this blocks."""

import re
from typing import Any, override

from bs4 import BeautifulSoup, Tag
import probatio
import soupsieve

from ...values import FunctionError
from .fetch import Fetched
from .resource import XML_TYPES

_MAX_ELEMENTS = 100_000
_MAX_DEPTH = 500
_XML = re.compile(r"\s*<\?xml[^>]*>\s*")
_HTML = re.compile(r"<(?:!doctype\s+)?html", re.IGNORECASE)

type _Sensor = dict[str, Any]


class _BoundedSoup(BeautifulSoup):
    """An element takes far more memory and time than its few bytes suggest."""

    _elements = 0

    @override
    def pushTag(self, tag: Tag) -> None:
        self._elements += 1
        if self._elements > _MAX_ELEMENTS or len(self.tagStack) > _MAX_DEPTH:
            raise FunctionError(
                f"The page is too complex (limit: {_MAX_ELEMENTS} elements, "
                f"{_MAX_DEPTH} deep)"
            )
        super().pushTag(tag)


def check(sensors: list[_Sensor]) -> None:
    """Refuse a selector that does not compile."""
    for number, sensor in enumerate(sensors):
        try:
            soupsieve.compile(_selector(sensor))
        except (soupsieve.SelectorSyntaxError, NotImplementedError) as err:
            raise probatio.Invalid(
                f"invalid selector: {str(err).splitlines()[0]}",
                path=["sensor", number, "select"],
            ) from err


def pick(page: Fetched, sensors: list[_Sensor]) -> list[Any]:
    """Return each sensor's attribute or text, or None where there is none."""
    text, is_xml = page.text, page.content_type in XML_TYPES
    if declaration := _XML.match(text):
        text = text[declaration.end() :]
        is_xml = is_xml or not _HTML.match(text)
    soup = _BoundedSoup(text, "lxml-xml" if is_xml else "lxml")
    return [_value(soup, sensor) for sensor in sensors]


def _selector(sensor: _Sensor) -> str:
    """Return the selector, with soupsieve's present name for `:contains`."""
    return str(sensor["select"]).replace(":contains(", ":-soup-contains(")


def _value(soup: BeautifulSoup, sensor: _Sensor) -> Any:
    index = sensor["index"]
    tags = soup.select(_selector(sensor), limit=index + 1)
    if len(tags) <= index:
        return None
    if "attribute" in sensor:
        return tags[index].get(sensor["attribute"])
    return tags[index].get_text()
