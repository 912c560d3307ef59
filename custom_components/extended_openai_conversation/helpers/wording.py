"""Messages and names for people, from the translation files."""

from collections.abc import Mapping

from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.generated.languages import LANGUAGES
from homeassistant.helpers.translation import (
    async_get_cached_translations,
    async_get_translations,
)
from homeassistant.util import language as language_util

from ..const import DOMAIN

_CATEGORY = "exceptions"
_ENGLISH = "en"


@callback
def async_word(hass: HomeAssistant, key: str, /, **placeholders: object) -> str:
    """Return a message in the home's language, once the integration is set up."""
    for language in (hass.config.language, _ENGLISH):
        texts = async_get_cached_translations(hass, language, _CATEGORY, DOMAIN)
        if message := _find(texts, key):
            return message.format_map(placeholders)
    return key


async def async_name(hass: HomeAssistant, key: str) -> str:
    """Return a text such as `common.title` in the home's language, for all users."""
    category = key.partition(".")[0]
    texts = await async_get_translations(hass, hass.config.language, category, [DOMAIN])
    return texts[f"component.{DOMAIN}.{key}"]


async def async_word_error(
    hass: HomeAssistant, error: HomeAssistantError, language: str
) -> str:
    """Return one of our errors as whole sentences, in a language or else in English."""
    key = error.translation_key or ""
    message = english = await _async_message(hass, key, _ENGLISH)
    # Core gives English for a dialect that has no file, so the next one is tried.
    for dialect in language_util.matches(language, LANGUAGES):
        if (message := await _async_message(hass, key, dialect)) != english:
            break
    text = message.format_map(error.translation_placeholders or {}).rstrip(". ")
    return f"{text}."


async def _async_message(hass: HomeAssistant, key: str, language: str) -> str:
    texts = await async_get_translations(hass, language, _CATEGORY, [DOMAIN])
    return _find(texts, key) or key


def _find(texts: Mapping[str, str], key: str) -> str | None:
    return texts.get(f"component.{DOMAIN}.{_CATEGORY}.{key}.message")
