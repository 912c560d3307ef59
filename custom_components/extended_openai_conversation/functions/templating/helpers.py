"""The `extended_openai` object in templates."""

from contextlib import suppress
from pathlib import Path
import threading
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.util.async_ import run_callback_threadsafe

from ...const import DOMAIN, SKILL_FILE, SKILLS_FOLDER
from ...files.disk import reaching
from ..exposure import async_exposed_entities


class TemplateHelpers:
    """What templates can ask of this integration."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Initialize the helpers."""
        self._hass = hass

    def exposed_entities(self) -> list[dict[str, Any]]:
        """Return the entities that are exposed to Assist."""
        hass = self._hass
        if threading.get_ident() == hass.loop_thread_id:
            return async_exposed_entities(hass)
        return run_callback_threadsafe(hass.loop, async_exposed_entities, hass).result()

    def working_directory(self) -> str:
        """Return the workspace."""
        return self._hass.config.path(DOMAIN)

    def skill_dir(self, name: str) -> str:
        """Return a skill's folder."""
        folder = Path(self.working_directory(), SKILLS_FOLDER, name := str(name))
        is_skill = "/" not in name and not name.startswith(".")
        with suppress(OSError):  # A prompt has to render while the workspace hangs.
            reaching(str(folder))
            is_skill = is_skill and (folder / SKILL_FILE).is_file()
        if not is_skill:
            raise ValueError(f"Skill not found: {name}")
        return str(folder)
