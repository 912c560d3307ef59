"""An address book (vCard 2.1 to 4), as one line for each contact."""

from collections.abc import Iterator
from quopri import decodestring
import re
from typing import BinaryIO, NamedTuple

from ...model import DocumentError
from ...output import Output
from ...text import decode
from .folding import unfolded

_LABELS = {
    "ADR": "Address",
    "ANNIVERSARY": "Anniversary",
    "BDAY": "Birthday",
    "CATEGORIES": "Groups",
    "EMAIL": "Email",
    "IMPP": "Chat",
    "LABEL": "Address",
    "NICKNAME": "Nickname",
    "NOTE": "Note",
    "ORG": "Organisation",
    "RELATED": "Related",
    "ROLE": "Role",
    "TEL": "Phone",
    "TITLE": "Job",
    "URL": "Web",
    "X-ABDATE": "Date",
    "X-ABRELATEDNAMES": "Related",
    "X-ANNIVERSARY": "Anniversary",
    "X-MS-ANNIVERSARY": "Anniversary",
    "X-SOCIALPROFILE": "Profile",
    "X-SPOUSE": "Spouse",
}
_USED = {*_LABELS, "FN", "N", "X-ABLABEL"}
_DATE_LABELS = ("Anniversary", "Birthday", "Date")
_UNTOLD_TYPES = {"", "pref", "voice", "internet", "quoted-printable", "8bit"}
_PROPERTY = re.compile(r'(?:([\w-]+)\.)?([\w-]+)((?:;(?:"[^"]*"|[^:"])*+)?):(.*)')
# In version 2.1, a value in quoted-printable goes on after a line that ends in "=".
_SOFT_BREAKS = re.compile(r"(?im)^[^:\n]*QUOTED-PRINTABLE(?:.*=\n)+")
_SEMICOLON = re.compile(r"(?<!\\);")
_ESCAPE = re.compile(r"\\([\\,;:nN])")
# Apple stores a birthday without a year as one in 1604.
_DATE = re.compile(r"(?:1604|--|(\d{4}))-?(\d\d)-?(\d\d)(?:T.*)?")


class _Property(NamedTuple):
    group: str | None
    name: str
    types: list[str]
    parts: list[str]
    """The value, cut at its semicolons."""


def extract(file: BinaryIO, out: Output) -> None:
    """Write the contacts in the file's order, without their photos and keys."""
    text = unfolded(file, out.home.country)
    text = _SOFT_BREAKS.sub(lambda value: value[0].replace("=\n", ""), text)
    cards = re.split(r"(?i)BEGIN:VCARD", text)[1:]
    lines = [_line(list(_properties(card, out.home.country))) for card in cards]
    if not any(lines):
        raise DocumentError("empty_document")
    for line in filter(None, lines):
        out.write(line)


def _properties(card: str, country: str | None) -> Iterator[_Property]:
    for found in filter(None, map(_PROPERTY.match, card.split("\n"))):
        group, name, settings, value = found.groups()
        if (name := name.upper()) not in _USED:
            continue
        types, charset = [], None
        for setting in settings.lower().replace('"', "").split(";"):
            key, _, given = setting.rpartition("=")
            if key in ("", "type"):
                types += [one for one in given.split(",") if one not in _UNTOLD_TYPES]
            elif key == "charset":
                charset = given
        if "quoted-printable" in settings.lower():
            value = decode(decodestring(value.encode()), charset, country)
        parts = list(map(_unescaped, _SEMICOLON.split(value)))
        yield _Property(group, name, types, parts)


def _unescaped(text: str) -> str:
    text = _ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], text)
    return ", ".join(
        " ".join(line.split()) for line in text.splitlines() if line.strip()
    )


def _line(properties: list[_Property]) -> str:
    # Apple and Google name a value with another property of the same group.
    own_labels = {
        one.group: one.parts[0].removeprefix("_$!<").removesuffix(">!$_")
        for one in properties
        if one.group and one.name == "X-ABLABEL"
    }
    fields = [_name(properties)]
    for group, name, types, parts in properties:
        if name in _LABELS and (value := _value(name, parts)):
            kind = own_labels.get(group or "") or ", ".join(types)
            label = f"{_LABELS[name]} ({kind})" if kind else _LABELS[name]
            fields.append(f"{label}: {value}")
    return " | ".join(filter(None, fields))


def _name(properties: list[_Property]) -> str:
    """Return the name as it is shown, and in full if that leaves a part out."""
    names = {one.name: one.parts for one in properties}
    shown = "; ".join(names.get("FN", ()))
    parts = dict(enumerate(names.get("N", ())))
    family, given, middle, prefix, suffix = (parts.get(at, "") for at in range(5))
    if family in shown and given in shown:
        return shown
    full = " ".join(filter(None, (prefix, given, middle, family, suffix)))
    return f"{shown} ({full})" if shown else full


def _value(name: str, parts: list[str]) -> str:
    text = (", " if name in ("ADR", "ORG") else "; ").join(filter(None, parts))
    if _LABELS[name] in _DATE_LABELS and (found := _DATE.fullmatch(text)):
        year, month, day = found.groups()
        return f"{year or '????'}-{month}-{day}"
    return text.removeprefix("tel:")
