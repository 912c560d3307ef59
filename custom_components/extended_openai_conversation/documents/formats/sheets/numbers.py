"""Show numbers as Excel's format codes (ECMA-376 part 1, 18.8.31) ask."""

from collections.abc import Callable
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
import operator
import re

from .dates import date_format
from .sheet import StoredNumber

type Formatter = Callable[[float], str]

# The formats that a workbook names by number alone. Where Excel takes the currency
# sign from the computer's locale, it is left out.
_BUILT_IN = {
    number: code
    for code, numbers in {
        "0": (1, 59),
        "0.00": (2, 60),
        "#,##0": (3, 5, 6, 41, 42, 61),
        "#,##0.00": (4, 7, 8, 43, 44, 62),
        "0%": (9, 67),
        "0.00%": (10, 68),
        "0.00E+00": (11,),
        "# ?/?": (12, 69),
        "# ??/??": (13, 70),
        "y-m-d": (14, 15, 16, *range(27, 32), 36, *range(50, 59), 71, 72, 73, 81),
        "y-m": (17, 74),
        "h:mm": (18, 20, 32, 34, 75),
        "h:mm:ss": (19, 21, 33, 35, 45, 76, 78),
        "y-m-d h:mm": (22, 77),
        "#,##0;(#,##0)": (37, 38),
        "#,##0.00;(#,##0.00)": (39, 40),
        "[h]:mm:ss": (46, 79),
        "mm:ss.0": (47, 80),
        "##0.0E+0": (48,),
    }.items()
    for number in numbers
}
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^]]*]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
_DATE_CODE = re.compile(r"y+|m+|d+|h+|s+|e|\[(?:h+|m+|s+)]")
_CONDITION = re.compile(r"\[(<[=>]?|>=?|=) *(-?\d*\.?\d+)]")
_NUMBER_TAIL = re.compile(r",+|/?\d+")
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "<>": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(MAX_PREC, ROUND_HALF_UP)
_PRECISION = 15


def general(value: float) -> str:
    """Show a number that has no format, without the noise of binary arithmetic."""
    text = f"{value:.15G}"
    return f"{value:.11G}" if len(text) > _PRECISION and abs(value) < 10**8 else text


def number_format(number: int, code: str | None, from_1904: bool) -> Formatter:
    """Return what shows a format. Some workbooks count their days from 1904."""
    code = code or _BUILT_IN.get(number, "General")
    if code.lower() in ("general", "@"):
        return general
    sections: list[list[str]] = [[]]
    for item in _TOKEN.findall(code):
        if item == ";":
            sections.append([])
        else:
            sections[-1].append(item)
    choices = _choices([part for part in sections[:3] if "@" not in part], from_1904)

    def show(value: float) -> str:
        for compare, limit, section, signed in choices:
            if compare(value, limit):
                try:
                    return section(value if signed else abs(value)).strip()
                except ArithmeticError, ValueError:
                    break
        return general(value)

    return show


def stored_format(number: int, code: str | None, from_1904: bool) -> Formatter:
    """Return what gives a cell's value, however much of it the format shows."""
    code = code or _BUILT_IN.get(number, "General")
    tokens = [token.lower() for token in _TOKEN.findall(code.partition(";")[0])]
    parts = {token.strip("[")[0] for token in tokens if _DATE_CODE.fullmatch(token)}
    if not parts:
        return StoredNumber
    is_time = parts & {"h", "s"} and not parts & {"y", "d"}
    return number_format(number, code if is_time else "y-m-d h:mm:ss", from_1904)


def _choices(
    sections: list[list[str]], from_1904: bool
) -> list[tuple[Callable[[float, float], bool], float, Formatter, bool]]:
    """Say when each section applies, and whether it needs a minus sign added."""
    choices = []
    first_limit = 0.0
    for index, tokens in enumerate(sections):
        if condition := next(filter(None, map(_CONDITION.fullmatch, tokens)), None):
            sign, limit = condition[1], float(condition[2])
            first_limit = first_limit if index else limit
        elif index == len(sections) - 1:
            sign, limit = ">", float("-inf")
        else:
            sign, limit = "<" if index else ">" if sections[2:] else ">=", 0
        if condition:
            negative = sign in ("<", "<=") and limit <= 0
        else:
            negative = index == 1 and not first_limit
        # A negative number that the format only colours red still gets a minus sign.
        shown, gain = (
            set(_literal(part)).difference("0#?,. ")
            for part in (tokens, sections[0 if index else -1])
        )
        marked = negative and ("-" in shown or bool(shown - gain))
        choices.append((_COMPARE[sign], limit, _section(tokens, from_1904), not marked))
    return choices


def _literal(tokens: list[str]) -> str:
    """Return the text that tokens print as it stands."""
    text = ""
    for token in tokens:
        if token[0] == '"':
            text += token.strip('"')
        elif token[0] == "\\":
            text += token[1:]
        elif token.startswith("[$"):
            text += token[2:-1].partition("-")[0]
        elif token[0] not in "[_*":
            text += token
    return text


def _section(tokens: list[str], from_1904: bool) -> Formatter:
    lower = [token.lower() for token in tokens]
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if "general" in lower:
        start = end = lower.index("general")
        body: Formatter = general
    elif (codes := list(filter(_DATE_CODE.fullmatch, lower))) and (
        not places
        or ("." in tokens and tokens[places[0] - 1] == "." and "s" in codes[-1])
    ):
        return date_format(codes, len(places), from_1904)
    elif not places:
        text = _literal(tokens)
        return lambda _: text
    else:
        start, end = places[0], places[-1]
        if start and tokens[start - 1] == ".":
            start -= 1
        if tail := _NUMBER_TAIL.match("".join(tokens[end + 1 :])):
            end += tail.end()
        body = _digits(tokens[start : end + 1], 2 * tokens.count("%"))
    before, after = _literal(tokens[:start]).lstrip(), _literal(tokens[end + 1 :])

    def show(value: float) -> str:
        digits = body(abs(value))
        sign = "-" if value < 0 and digits.strip("0.,") else ""
        return f"{sign}{before}{digits}{after}"

    return show


def _digits(tokens: list[str], shift: int) -> Formatter:
    """Return what shows the digits of a number that is not negative."""
    if tokens.count("/") == 1 and tokens[tokens.index("/") + 1] != "0":
        return _fraction(tokens)
    for index, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            return _scientific(tokens[:index], tokens[index + 1 :].count("0"))
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = tokens[:point], tokens[point + 1 :]
    for part in (whole, decimals):
        while part[-1:] == [","]:
            part.pop()
            shift -= 3
    most = sum(token in _DIGITS for token in decimals)
    least, width = decimals.count("0"), whole.count("0")
    step = Decimal(1).scaleb(-most)
    grouping = ",f" if "," in whole else "f"
    masked = "," not in whole and any(token not in _DIGITS for token in whole)
    plain = width == 1 and least == most and not masked

    def show(value: float) -> str:
        number = Decimal(f"{value:.15g}")
        if shift:
            number = number.scaleb(shift)
        text = format(_ROUNDING.quantize(number, step), grouping)
        if plain:
            return text
        left, _, right = text.partition(".")
        left = left.lstrip("0").zfill(width)
        right = right.rstrip("0").ljust(least, "0")
        return (_fill(whole, left) if masked else left) + (f".{right}" if right else "")

    return show


def _fill(mask: list[str], digits: str) -> str:
    """Spread digits over a mask such as 000-0000, from the right."""
    text = ""
    for token in reversed(mask[1:]):
        if token in _DIGITS:
            text, digits = digits[-1:] + text, digits[:-1]
        else:
            text = _literal([token]) + text
    return digits + text


def _scientific(mantissa: list[str], width: int) -> Formatter:
    digits = _digits(mantissa, 0)
    step = max(mantissa.index(".") if "." in mantissa else len(mantissa), 1)

    def show(value: float) -> str:
        power = Decimal(general(value)).adjusted() // step * step
        if float(digits(value / 10**power) or 0) >= 10**step:
            power += step
        return f"{digits(value / 10**power)}E{power:+0{width + 1}}"

    return show


def _fraction(tokens: list[str]) -> Formatter:
    above, _, below = _literal(tokens).partition("/")
    fixed = int(below) if below.isdecimal() else 0

    def show(value: float) -> str:
        if fixed:
            top, bottom = int(value * fixed + 0.5), fixed
        else:
            nearest = Fraction(value).limit_denominator(10 ** len(below) - 1)
            top, bottom = nearest.as_integer_ratio()
        if " " not in above:
            return f"{top}/{bottom}"
        whole, top = divmod(top, bottom)
        return f"{whole or ''} {top}/{bottom}".lstrip() if top else str(whole)

    return show
