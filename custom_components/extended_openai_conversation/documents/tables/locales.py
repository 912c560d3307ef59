"""What countries and languages write, as the Unicode CLDR has it."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

# Banks write months in these whatever the home's own language is.
_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "nb", "pl")


@cache
def _locale(country: str | None, language: str) -> Locale:
    from babel import Locale, UnknownLocaleError  # noqa: PLC0415

    language = language.partition("-")[0]
    names = (f"{language}_{country}", f"und_{country}") if country else ()
    # English is the language of many a home that writes numbers as its country does.
    for name in (*(names[::-1] if language == "en" else names), language):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(name)
    return Locale("en")


def usual_spelling(what: str, country: str | None, language: str) -> str:
    """Return a home's `decimal` mark, or its `order` of day, month and year."""
    locale = _locale(country, language)
    if what == "decimal":
        return "," if locale.number_symbols["latn"]["decimal"] == "," else "."
    pattern = locale.date_formats["short"].pattern.lower()
    return "".join(sorted("dmy", key=pattern.find))


@cache
def months(country: str | None, language: str) -> dict[str, int]:
    """Return the number of each name of a month, in lower case and with no dot."""
    found = {"sept": 9, "mrz": 3, "mär": 3}
    for locale in (
        *(_locale(None, one) for one in (*reversed(_LANGUAGES), language)),
        _locale(country, language),
    ):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    found[name.lower().removeprefix("de ").rstrip(".")] = number
    return found


@cache
def language_name(code: str) -> str:
    """Return the English name of a language."""
    return str(_locale(None, "en").languages.get(code, code))


@cache
def currencies() -> frozenset[str]:
    """Return the ISO codes of currencies."""
    from babel.numbers import list_currencies  # noqa: PLC0415

    return frozenset(list_currencies())
