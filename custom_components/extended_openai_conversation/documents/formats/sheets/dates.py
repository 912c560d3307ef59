"""Show Excel's day numbers as ISO dates and 24-hour times, which have one reading."""

from collections.abc import Callable
from datetime import date, timedelta

_DAY = 86400
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_FALSE_LEAP_DAY = 60  # Excel counts 29 February 1900.
_EPOCH_1900 = date(1899, 12, 30)
_EPOCH_1904 = date(1904, 1, 1)
_LONE_PARTS = {"ddd": "%a", "dddd": "%A", "mmm": "%b", "mmmm": "%B"}


def date_format(
    codes: list[str], decimals: int, from_1904: bool
) -> Callable[[float], str]:
    """Return what shows the parts that codes such as `yyyy`, `mm` or `[h]` ask for."""
    if any(code.startswith("[") for code in codes):
        units = [_UNIT_SECONDS.get(code.strip("[")[0], _DAY) for code in codes]

        def duration(value: float) -> str:
            text = _clock(abs(value), units, decimals)
            return f"-{text}" if value < 0 else text

        return duration

    letters = "".join(code[0] for code in codes)
    # An m is the minute after hours or before seconds, and otherwise the month.
    parts = set(letters.replace("hm", "h").replace("ms", "s").replace("e", "y"))
    clock = [3600, 60, 1] if "s" in letters else [3600, 60] if "h" in letters else []
    pattern = ""
    if len(codes) == 1 and codes[0] in _LONE_PARTS:
        pattern = _LONE_PARTS[codes[0]]
    elif "d" in parts:
        weekday = "".join(f"{_LONE_PARTS[c]} " for c in ("ddd", "dddd") if c in codes)
        pattern = f"{weekday}%Y-%m-%d"
    elif "m" in parts:
        pattern = "%Y-%m"
    elif "y" in parts:
        pattern = "%Y"
    half_tick = 0.5 / _DAY / 10**decimals

    def show(value: float) -> str:
        if value < 0 and not pattern:
            return f"-{show(-value)}"
        if value < 0 and not from_1904:
            raise OverflowError
        days = (value + half_tick) // 1
        time = _clock(max(value - days, 0), clock, decimals) if clock else ""
        if not pattern or not (days or from_1904):
            return time or "0"
        if from_1904:
            day = _EPOCH_1904 + timedelta(days)
        else:
            day = _EPOCH_1900 + timedelta(days + 1 if days < _FALSE_LEAP_DAY else days)
        text = day.isoformat() if pattern == "%Y-%m-%d" else day.strftime(pattern)
        return f"{text} {time}" if time else text

    return show


def _clock(days: float, units: list[int], decimals: int) -> str:
    seconds, fraction = divmod(round(days * _DAY * 10**decimals), 10**decimals)
    fields = []
    for unit in units:
        count, seconds = divmod(seconds, unit)
        fields.append(f"{count:02}")
    text = ":".join(fields) if len(fields) > 1 else str(count)
    return f"{text}.{fraction:0{decimals}}" if decimals else text
