"""Skills: instructions in `skills/<name>/SKILL.md`, which the model reads on demand."""

import asyncio
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
import re

import yaml

from homeassistant.core import HomeAssistant

from ..const import LOGGER, SKILL_FILE, SKILLS_FOLDER
from ..documents.text import encoding_of
from ..files import FileError, async_on_disk
from ..files.guard.folders import entries
from ..files.guard.names import open_local
from ..files.guard.paths import Guard
from ..functions.spec.yaml_text import from_yaml

_WAIT_SECONDS = 0.5
_MAX_NAME_CHARS = 64
_MAX_DESCRIPTION_CHARS = 1024
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_DESCRIPTION_LINE = re.compile(r"^description:[ \t]*(.+)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Skill:
    """A skill, as prompts see it."""

    name: str
    description: str
    path: str


class SkillFinder:
    """Looks for skills each turn, without making a turn wait for a disk that hangs."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Know of none yet."""
        self._hass = hass
        self._found: list[Skill] = []
        self._search: asyncio.Task[None] | None = None
        self._deadline = 0.0

    async def async_find(self, guard: Guard) -> list[Skill]:
        """Return the skills as they are now or, if that takes long, as they were."""
        now = self._hass.loop.time()
        if self._search is None or self._search.done():
            self._deadline = now + _WAIT_SECONDS
            self._search = self._hass.async_create_background_task(
                self._async_search(guard), "Find skills"
            )
        if now < self._deadline:
            await asyncio.wait([self._search], timeout=self._deadline - now)
        return self._found

    async def _async_search(self, guard: Guard) -> None:
        try:
            self._found = await async_on_disk(_find_skills, guard)
        except FileError, OSError:
            self._found = []


def _find_skills(guard: Guard) -> list[Skill]:
    found = entries(guard, guard.resolve(SKILLS_FOLDER))
    folders = [one.name for one in found if one.is_folder]
    skills = []
    for name in sorted(folders):
        path = f"{SKILLS_FOLDER}/{name}/{SKILL_FILE}"
        if len(name) > _MAX_NAME_CHARS or not Path(guard.workspace, path).is_file():
            continue
        try:
            description = _description(path, open_local(guard, path).head)
        except FileError:
            continue
        if description:
            skills.append(Skill(name, description, path))
    return skills


@lru_cache(maxsize=256)  # This also keeps a warning from being repeated each turn.
def _description(path: str, head: bytes) -> str | None:
    description = None
    if front := _FRONT_MATTER.match(encoding_of(head, None).decode(head)):
        try:
            description = from_yaml(front[1])["description"]
        except yaml.YAMLError, KeyError, TypeError, ValueError:
            # People write "description: Use when: ...", which is not YAML.
            description = next(iter(_DESCRIPTION_LINE.findall(front[1])), None)
    if not description:
        LOGGER.warning("%s is left out: its front matter has no description", path)
        return None
    return " ".join(str(description).split())[:_MAX_DESCRIPTION_CHARS]
