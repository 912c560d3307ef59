"""Skills: instructions in `skills/<name>/SKILL.md`, which the model reads on demand."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
import re

import yaml

from ..const import LOGGER, SKILL_FILE, SKILLS_FOLDER
from ..documents.text import encoding_of
from ..files import FileError
from ..files.guard.folders import entries
from ..files.guard.names import open_local
from ..files.guard.paths import Guard
from ..functions.spec.yaml_text import from_yaml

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


def find_skills(guard: Guard) -> list[Skill]:
    """Return the skills as they are on disk now. This runs in the executor."""
    try:
        folders = [
            one.name
            for one in entries(guard, guard.resolve(SKILLS_FOLDER))
            if one.is_folder
        ]
    except FileError, OSError:
        return []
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
