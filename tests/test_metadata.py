"""The data files, by the rules of hassfest, which itself runs only on GitHub."""

import ast
from importlib.metadata import requires
import json
from pathlib import Path
import re

from awesomeversion import AwesomeVersion
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
import pytest
import yaml

import homeassistant
from homeassistant.const import Platform
from homeassistant.helpers import config_validation as cv, selector
from scripts.devtools.project import MANIFEST, OLDEST, ROOT

from .common import DOMAIN, SOURCE
from .test_translations import leaves

CORE = Path(homeassistant.__file__).parent
ENGLISH = json.loads((SOURCE / "translations/en.json").read_bytes())
ACTIONS = yaml.safe_load((SOURCE / "services.yaml").read_bytes())
# Those of the integrations that any other may import without declaring them.
ALWAYS_THERE = {*Platform, "homeassistant", "persistent_notification", "websocket_api"}
KEY = re.compile("[a-z0-9]+([_-][a-z0-9]+)*")


def nodes():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            yield path, node


def imported_integrations():
    """Yield each integration that is imported, except by its own platform."""
    for path, node in nodes():
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                match (package + alias.name).split("."):
                    case ["homeassistant", "components", domain, *_]:
                        if path != SOURCE / f"{domain}.py":
                            yield domain


def test_manifest_is_in_order():
    first, second, *others = MANIFEST
    assert (first, second) == ("domain", "name")
    assert others == sorted(others)
    assert MANIFEST["domain"] == SOURCE.name == DOMAIN
    assert AwesomeVersion(MANIFEST["version"]).valid
    assert all(owner.startswith("@") for owner in MANIFEST["codeowners"])
    for key in ("documentation", "issue_tracker"):
        assert cv.url(MANIFEST[key]).startswith("https://")


def test_hacs_asks_for_the_oldest_tested_version():
    hacs = json.loads((ROOT / "hacs.json").read_bytes())
    assert hacs["homeassistant"] == f"{OLDEST}.0"
    assert hacs["name"] == MANIFEST["name"]


def test_imported_integrations_are_declared():
    declared = MANIFEST["dependencies"] + MANIFEST["after_dependencies"]
    imported = set(imported_integrations())
    assert "conversation" in imported
    assert not imported - ALWAYS_THERE - set(declared)
    assert len(declared) == len(set(declared))
    for domain in declared:
        assert (CORE / "components" / domain / "manifest.json").exists()


def test_requirements_leave_the_pins_of_core_alone():
    """An exact pin here would be swapped with core's own at every start."""
    lines = requires("homeassistant")
    for path in CORE.glob("components/*/manifest.json"):
        lines += json.loads(path.read_bytes()).get("requirements", [])
    pins = dict(line.split("==", 1) for line in lines if "==" in line)
    pins = {canonicalize_name(name): version for name, version in pins.items()}

    for line in MANIFEST["requirements"]:
        assert " " not in line
        ours = Requirement(line)
        if version := pins.get(canonicalize_name(ours.name)):
            assert "==" not in line
            assert version in ours.specifier
        else:
            assert "==" in line


def test_texts_follow_the_rules():
    for key, text in leaves(ENGLISH):
        assert all(map(KEY.fullmatch, key.split("."))), key
        assert cv.string_with_no_html(text)
        assert not re.search(r"'{\w+}'|\w://|www\.", text), key


@pytest.mark.parametrize(
    "flow", [ENGLISH["config"], *ENGLISH["config_subentries"].values()]
)
def test_every_field_is_explained(flow):
    for step in flow["step"].values():
        for part in (step, *step.get("sections", {}).values()):
            assert part["data"].keys() == part["data_description"].keys()


def test_selectors_of_the_actions():
    for action in filter(None, ACTIONS.values()):
        for field in action["fields"].values():
            selector.validate_selector(field["selector"])
            if select := field["selector"].get("select"):
                texts = ENGLISH["selector"][select["translation_key"]]
                assert texts["options"].keys() == set(select["options"])


def test_actions_and_sensors_have_icons():
    icons = json.loads((SOURCE / "icons.json").read_bytes())
    assert icons["services"].keys() == ACTIONS.keys()
    assert icons["entity"]["sensor"].keys() == ENGLISH["entity"]["sensor"].keys()
    for key, icon in leaves(icons):
        assert re.fullmatch("mdi:[a-z0-9-]+", icon), key


def test_exceptions_are_translated():
    base = re.compile(r"HomeAssistantError|ServiceValidationError|ConfigEntry\w+")
    seen = set()
    for path, node in nodes():
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            continue
        where = f"{path}:{node.lineno}"
        if base.fullmatch(node.func.id):
            assert "translation_key" in [one.arg for one in node.keywords], where
        elif node.func.id in ("FileError", "DocumentError") and isinstance(
            key := node.args[0], ast.Constant
        ):
            assert key.value in ENGLISH["exceptions"], where
        seen.add(node.func.id)
    assert seen >= {"HomeAssistantError", "FileError", "DocumentError"}


def test_quality_scale_answers_every_rule():
    ours, cores = (
        yaml.safe_load((folder / "quality_scale.yaml").read_bytes())["rules"]
        for folder in (SOURCE, CORE / "components/anthropic")
    )
    assert ours.keys() == cores.keys()
    for name, rule in ours.items():
        if rule != "done":
            assert rule["status"] in ("done", "exempt", "todo"), name
            assert rule["comment"], name
