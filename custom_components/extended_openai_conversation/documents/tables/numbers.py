"""Read numbers as banks, meters and people write them."""

import re
from typing import NamedTuple
import unicodedata

from .locales import currencies

_PLAIN = re.compile(r"-?[0-9]+([.,])[0-9]{1,2}")
_WRITTEN = re.compile(
    r"""(?P<open>\()?\s*(?P<lead>[-+−–])?\s*
    (?P<before>[^\s\d(),.+−–-]{1,4}\.?)?\s*(?P<late_open>\()?\s*(?P<sign>[-+−–])?\s*
    (?P<body>\d(?:[\d.,'’\x20\xa0\u202f\u2009]*\d)?|[.,]\d+)(?P<exponent>[eE][-+]?\d\d?)?
    (?:(?P<no_cents>[.,][-–—]{1,2})|:-|\.(?=$))?\s*(?P<trail>[-+−–])?\s*(?P<early_close>\))?\s*
    (?P<after>m3|[^\s\d(),.+−–-]{1,5}\.?)??\s*
    (?P<side>(?i:CR|DR)\.?|DB|(?<![^\s\d])[SHCD])?\s*(?P<close>\))?""",
    re.VERBOSE,
)
# How a spreadsheet's accounting format writes zero.
_DASH_WITH_UNIT = re.compile(r"([^\s\d-]{1,4})\s*-|-\s*([^\s\d-]{1,4})")
_SPACERS = str.maketrans(dict.fromkeys("'’\xa0\u202f\u2009", " "))
_SIGNS = str.maketrans(
    "．，－＋（）％٫٬△▲", ".,-+()%.,--", "\u200b\u200e\u200f\u2060\ufeff"
)
# Groups of three, or India's groups of two before the last.
_BODIES = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{other} ])(?:\d{{2,3}}\1)*\d{{3}})(?:[{mark}]\d+)?"
    )
    for mark, other in (".,", ",.")
}
_CURRENCY_WORDS = {
    *("kr", "zł", "kč", "fr", "sfr", "ft", "lei", "rs", "rp", "r", "euro", "tl", "rm"),
    *("руб", "грн", "лв", "円", "元", "원"),
}
# These may follow a number with no space. 12a is a house number.
_JOINED_UNIT = re.compile(r"[%°].*|[kM]?Wh|kW|kg|km|m[3³]")
_SIDES = {"CR": "credit"} | dict.fromkeys(("DR", "DB", "D", "S"), "debit")
_MINUS = ("-", "−", "–")


class Number(NamedTuple):
    """A cell that is a number."""

    readings: dict[str, str]
    """Its value, as Python writes it, under each decimal mark that it allows."""
    unit: str = ""
    side: str = ""
    """`credit` or `debit`, if it is marked so."""


def parse_number(text: str) -> Number | None:
    """Return the ways to read a cell as a number, if there is one."""
    if text.isdecimal():
        return Number({".": text, ",": text})
    if plain := _PLAIN.fullmatch(text):
        return Number({plain[1]: text.replace(",", ".")})
    if not (match := _WRITTEN.fullmatch(text.translate(_SIGNS))):
        zero = _DASH_WITH_UNIT.fullmatch(text)
        if zero and is_currency(unit := zero[1] or zero[2]):
            return Number({".": "0", ",": "0"}, unit)
        return None
    before, after = match["before"], match["after"]
    opened = bool(match["open"] or match["late_open"])
    signs = [sign for sign in match.group("lead", "sign", "trail") if sign]
    if (
        opened != bool(match["close"] or match["early_close"])
        or len(signs) > 1
        or (before and not is_currency(before))
        # R123 is a reference.
        or (before and before.isalpha() and match.string[len(before) :].isdecimal())
        or (
            after
            and not (
                _follows_space(match)
                or _JOINED_UNIT.fullmatch(after)
                or is_currency(after)
            )
        )
    ):
        return None
    marked, unit = match["side"] or "", before or after or ""
    side = _SIDES.get(marked.upper().rstrip("."), "")
    # These letters mean debit or credit only after cents, unlike in 4S or 21.5 C.
    if marked in (*"SHCD", "DB") and not re.search(r"[.,]\d\d$", match["body"]):
        if unit or not match.string.endswith(f" {marked}"):
            return None
        side, unit = "", marked
    negative = opened or side == "debit" or any(sign in _MINUS for sign in signs)
    sign, exponent = "-" if negative else "", match["exponent"] or ""
    body = match["body"].translate(_SPACERS)
    readings = {
        mark: sign + re.sub(rf"[^\d{mark}]", "", body).replace(",", ".") + exponent
        for mark, pattern in _BODIES.items()
        if pattern.fullmatch(body) and (match["no_cents"] or mark)[0] == mark
    }
    return Number(readings, unit, side) if readings else None


def _follows_space(match: re.Match[str]) -> bool:
    return match.string[match.start("after") - 1].isspace()


def is_currency(unit: str) -> bool:
    """Return whether a unit is money."""
    return (
        any(unicodedata.category(one) == "Sc" for one in unit)
        or unit.lower().rstrip(".") in _CURRENCY_WORDS
        or (len(unit) == 3 and unit.isupper() and unit in currencies())
    )
