"""Write values into a URL, a header or the body of a request."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
import re
from urllib.parse import quote, unquote

from homeassistant.helpers.json import json_dumps

from ...templating.quoting.pieces import HOLE, Pieces, TemplateValue, fill, is_number
from ...values import FunctionError

_URL = re.compile(
    r"(?P<origin>(?:[^/?#]*//)?[^/?#]*)(?P<path>[^?#]*)(?P<rest>.*)", re.DOTALL
)
_HOST_PART = re.compile(r"[A-Za-z0-9._:-]*")
# After the last value, the author has still written a domain of at least two labels.
_OWN_DOMAIN = re.compile(
    rf".*{HOLE}[\w-]*(?:\.[a-z][\w-]*){{2,}}(?::\d+)?",
    re.IGNORECASE,
)
# A number can pick a port or one device of a network, but not the network.
_OWN_NETWORK = re.compile(rf"(?:\d+\.){{2}}.*|[^{HOLE}]+:{HOLE}")
_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*")', re.DOTALL)
_CDATA = re.compile(r"(<!\[CDATA\[.*?]]>)", re.DOTALL)
# A parser would make spaces of these in an attribute, and drop a CR anywhere.
_XML_SPACE = {code: f"&#{code};" for code in b"\t\n\r"}
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_JSON_SHAPE = re.compile(rf'\{{\s*["{HOLE}].*}}|\[\s*[\[{{"{HOLE}].*]', re.DOTALL)
_NO_JSON_VALUE = re.compile(r":(?=\s*[,}])")
_JSON_WORD = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|true|false")
_FORM = re.compile(r"[\w.\[\]-]+=\S*")

type _Writer = Callable[[TemplateValue], str]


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
    origin, chosen = _origin(parts["origin"], values)
    path = "/".join(
        _segments(fill(segment, values, _component)) if HOLE in segment else segment
        for segment in parts["path"].split("/")
    )
    return Address(origin + path + fill(parts["rest"], values, _component), chosen)


def _origin(skeleton: str, values: Iterator[TemplateValue]) -> tuple[str, bool]:
    """Return what stands before the author's first slash, and who chose the host."""
    scheme, slashes, authority = skeleton.rpartition("//")
    user, at, host = authority.rpartition("@")
    origin = fill(scheme, values, _text) + slashes + fill(user, values, _component) + at
    chosen = HOLE in scheme
    first, *rest = host.split(HOLE)
    origin += first
    for number, after in enumerate(rest):
        value = next(values)
        if not origin or value.fixed:
            origin += value.text
            chosen |= not value.fixed
        elif re.search(r"[?#]", origin):
            origin += _component(value)
        elif "/" in origin.partition("//")[2] or (
            value.text.startswith("/") and not origin.endswith(("/", ":", "@"))
        ):
            # The path has begun, perhaps before the author's host name was complete.
            chosen |= any(rest[number:]) and "/" not in origin.partition("//")[2]
            origin += _segments(quote(_plain(value)))
        elif _HOST_PART.fullmatch(value.text):
            origin += value.text
            chosen |= not (
                _OWN_DOMAIN.fullmatch(host)
                or (is_number(value) and _OWN_NETWORK.fullmatch(host))
            )
        else:
            raise FunctionError(f"Not part of a host name: {value.text[:80]}")
        origin += after
    return origin, chosen


def _text(value: TemplateValue) -> str:
    return value.text


def _plain(value: TemplateValue) -> str:
    return unquote(value.text) if value.encoded == "url" else value.text


def _component(value: TemplateValue) -> str:
    if value.encoded == "url":
        return value.text.replace("/", "%2F")
    return quote(value.text, safe="")


def _segments(path: str) -> str:
    if {".", ".."} & set(path.split("/")):
        raise FunctionError("A value in the path of a URL cannot be . or ..")
    return path


def to_param(pieces: Pieces) -> str:
    """Return the value of a query parameter, which has yet to be encoded."""
    skeleton, values = pieces.skeleton()
    text = fill(skeleton, values, _plain)
    is_text = pieces.whole is not None and isinstance(pieces.whole.raw, str)
    return text.lower() if text in ("True", "False") and not is_text else text


def to_header(pieces: Pieces, name: str) -> str:
    """Return the value of a header."""
    skeleton, values = pieces.skeleton()
    is_cookie = name.lower() == "cookie" and not pieces.whole

    def bare(value: TemplateValue) -> str:
        if is_cookie and ";" in value.text:
            raise FunctionError("A value in a cookie cannot hold a semicolon")
        return value.text

    text = _fill_around(_QUOTED, skeleton, values, bare, _in_string)
    if _CONTROL.search(text):
        raise FunctionError(f"The header {name} cannot hold a line break")
    return text


def to_body(pieces: Pieces, content_type: str) -> str:
    """Return a JSON, form or XML body. In plain text there is nothing to escape."""
    if whole := pieces.whole:
        is_data = isinstance(whole.raw, (dict, list)) and not whole.encoded
        return json_dumps(whole.raw) if is_data else whole.text
    skeleton, values = pieces.skeleton()
    kind = content_type.partition(";")[0].lower()
    if "json" in kind or _JSON_SHAPE.fullmatch(skeleton):
        # An argument that was left out has left a key without a value.
        skeleton = "".join(
            stretch if number % 2 else _NO_JSON_VALUE.sub(": null", stretch)
            for number, stretch in enumerate(_QUOTED.split(skeleton))
        )
        return _fill_around(_QUOTED, skeleton, values, _json, _in_string)
    if "xml" in kind or (skeleton.startswith("<") and skeleton.endswith(">")):
        return _fill_around(_CDATA, skeleton, values, _xml, _in_cdata)
    if "urlencoded" in kind or (not kind and _FORM.fullmatch(skeleton)):
        return fill(skeleton, values, _component)
    return fill(skeleton, values, _text)


def _fill_around(
    quoted: re.Pattern[str],
    skeleton: str,
    values: Iterator[TemplateValue],
    outside: _Writer,
    inside: _Writer,
) -> str:
    return "".join(
        fill(stretch, values, inside if number % 2 else outside)
        for number, stretch in enumerate(quoted.split(skeleton))
    )


def _xml(value: TemplateValue) -> str:
    # The `escape` filter marks what it has escaped already.
    is_escaped = hasattr(value.raw, "__html__") and not value.encoded
    return value.text if is_escaped else escape(value.text).translate(_XML_SPACE)


def _in_cdata(value: TemplateValue) -> str:
    return f"]]>{_xml(value)}<![CDATA["


def _in_string(value: TemplateValue) -> str:
    is_quoted = value.encoded == "json" and isinstance(value.raw, str)
    return (value.text if is_quoted else json_dumps(value.text))[1:-1]


def _json(value: TemplateValue) -> str:
    # A state is text even when it is a number.
    if value.encoded == "json" or _JSON_WORD.fullmatch(value.text):
        return value.text
    is_text = (
        value.encoded or isinstance(value.raw, str) or value.text != str(value.raw)
    )
    return json_dumps(value.text if is_text else value.raw)
