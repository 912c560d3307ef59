"""Where the project's files are, and what pyproject.toml says about its tools."""

import json
from pathlib import Path
import runpy
import tomllib

DOMAIN = "extended_openai_conversation"

ROOT = Path(__file__).resolve().parents[2]
CUSTOM_COMPONENTS = ROOT / "custom_components"
DEV = ROOT / ".dev"

MANIFEST = json.loads((CUSTOM_COMPONENTS / DOMAIN / "manifest.json").read_bytes())
REQUIREMENTS: list[str] = MANIFEST["requirements"]
# Fetched only when the first scan appears.
_OCR = runpy.run_path(str(CUSTOM_COMPONENTS / DOMAIN / "documents/ocr/model.py"))
OCR_RUNTIME: str = _OCR["RUNTIME"]

_PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
_HOME_ASSISTANT = _PYPROJECT["tool"]["devtools"]["home-assistant"]

GROUPS: dict[str, list[str]] = _PYPROJECT["dependency-groups"]
COMPONENTS: list[str] = _HOME_ASSISTANT["components"]
# The exact release of each supported version, such as "2026.10": "2026.10.4".
RELEASES: dict[str, str] = {
    release.rpartition(".")[0]: release for release in _HOME_ASSISTANT["versions"]
}
OLDEST, *_, NEWEST = RELEASES
