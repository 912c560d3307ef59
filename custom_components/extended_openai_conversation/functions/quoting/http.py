"""Write values into a URL, a header or the body of a request."""

from dataclasses import dataclass
from html import escape
import re
from urllib.parse import quote

from homeassistant.helpers.json import json_dumps

from ..base import FunctionError
from .pieces import HOLE, Pieces, Value, fill, is_number

_URL = re.compile(
    r"(?P<origin>(?:[^/?#]*//)?[^/?#]*)(?P<path>[^?#]*)(?P<rest>.*)", re.DOTALL
)
_HOST_PART = re.compile(r"[A-Za-z0-9._:-]*")
# After the last value, the author has still written a domain of at least two labels.
_OWN_DOMAIN = re.compile(rf"https?://.*{HOLE}[\w-]*(?:\.[a-z][\w-]*){{2,}}(?::\d+)?")
_JSON_STRING = re.compile(r'("(?:[^"\\]|\\.)*")', re.DOTALL)
_JSON_WORD = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|true|false")
_FORM = re.compile(r"[\w.\[\]-]+=\S*")


@dataclass(frozen=True, slots=True)
class Address:
    """A URL."""

    text: str
    model_chose_host: bool
    """If so, it has to pass the URL guard."""


def to_url(pieces: Pieces) -> Address:
    """Return the URL."""
    if whole := pieces.whole:
        return Address(whole.text.strip(), not whole.fixed)
    skeleton, values = pieces.skeleton()
    parts = _URL.fullmatch(skeleton)
    assert parts is not None
    origin, chosen = "", False
    for character in parts["origin"]:
        if character != HOLE:
            origin += character
            continue
        value = next(values)
        if not origin or value.fixed or is_number(value):
            origin += value.text
            chosen |= not (value.fixed or is_number(value))
        elif value.text.startswith("/") or "/" in origin.partition("//")[2]:
            origin += _segments(quote(value.text))  # The path has begun.
        elif _HOST_PART.fullmatch(value.text):
            origin += value.text
            chosen |= not _OWN_DOMAIN.fullmatch(parts["origin"])
        else:
            raise FunctionError(f"Not part of a host name: {value.text[:80]}")
    path = "/".join(
        _segments(fill(segment, values, _component)) if HOLE in segment else segment
        for segment in parts["path"].split("/")
    )
    return Address(origin + path + fill(parts["rest"], values, _component), chosen)


def _component(value: Value) -> str:
    if value.encoded == "url":
        return value.text.replace("/", "%2F")
    return quote(value.text, safe="")


def _segments(path: str) -> str:
    if {".", ".."} & set(path.split("/")):
        raise FunctionError("A value in the path of a URL cannot be . or ..")
    return path


def to_header(pieces: Pieces) -> str:
    """Return the value of a header."""
    skeleton, values = pieces.skeleton()

    def write(value: Value) -> str:
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value.text):
            raise FunctionError("A value in a header cannot hold a line break")
        return value.text

    return fill(skeleton, values, write)


def to_body(pieces: Pieces, content_type: str) -> str:
    """Return a JSON, form or XML body. In plain text there is nothing to escape."""
    if whole := pieces.whole:
        is_data = isinstance(whole.raw, (dict, list)) and not whole.encoded
        return json_dumps(whole.raw) if is_data else whole.text
    skeleton, values = pieces.skeleton()
    if "json" in content_type or re.match(
        rf'\{{\s*["{HOLE}]|\[\s*[\[{{"{HOLE}]', skeleton
    ):
        stretches = _JSON_STRING.split(skeleton)
        return "".join(
            fill(stretch, values, _in_string if number % 2 else _json)
            for number, stretch in enumerate(stretches)
        )
    if "xml" in content_type or skeleton.startswith("<"):
        return fill(skeleton, values, lambda value: escape(value.text))
    if "urlencoded" in content_type or _FORM.fullmatch(skeleton):
        return fill(skeleton, values, _component)
    return fill(skeleton, values, lambda value: value.text)


def _in_string(value: Value) -> str:
    is_quoted = value.encoded == "json" and isinstance(value.raw, str)
    return (value.text if is_quoted else json_dumps(value.text))[1:-1]


def _json(value: Value) -> str:
    # A state is text even when it is a number.
    if value.encoded == "json" or _JSON_WORD.fullmatch(value.text):
        return value.text
    is_text = (
        value.encoded or isinstance(value.raw, str) or value.text != str(value.raw)
    )
    return json_dumps(value.text if is_text else value.raw)
