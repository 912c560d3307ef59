"""The numbers of list items, as word processors show them."""

_ROMAN = (
    (1000, "m"),
    (900, "cm"),
    (500, "d"),
    (400, "cd"),
    (100, "c"),
    (90, "xc"),
    (50, "l"),
    (40, "xl"),
    (10, "x"),
    (9, "ix"),
    (5, "v"),
    (4, "iv"),
    (1, "i"),
)


def numeral(count: int, style: str) -> str:
    """Return a count in a style with one of Word's names, or else in digits."""
    text = str(count)
    if style == "none":
        return ""
    if style == "decimalZero":
        return text.zfill(2)
    if not 0 < count < 4000:
        return text
    if style.endswith("Letter"):
        rounds, letter = divmod(count - 1, 26)
        text = chr(ord("a") + letter) * (rounds + 1)
    elif style.endswith("Roman"):
        text = ""
        for value, letters in _ROMAN:
            times, count = divmod(count, value)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
