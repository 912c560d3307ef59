"""Imports run one way."""

import ast
from importlib.util import resolve_name

import pytest

from .common import SOURCE

# What each package may import, besides itself. The glue at the top may import all.
SHARED = {"const", "core_pins"}
BELOW = {"documents": set()}
BELOW["files"] = {"documents", *SHARED}
BELOW["knowledge"] = {"files", *BELOW["files"]}
BELOW["functions"] = {"knowledge", *BELOW["knowledge"]}
BELOW["providers"] = {"documents", *SHARED}
BELOW["tools"] = {"functions", *BELOW["functions"]}
BELOW["agent"] = {"providers", "tools", *BELOW["tools"]}
BELOW["migration"] = {"providers", *SHARED}
FORMAT_LIBRARIES = {"PIL", "pypdfium2", "office_oxide", "olefile", "xlrd", "striprtf"}
SDKS = {"openai", "anthropic", "ollama"}


def imports(package):
    """Yield each file of a package with the top-level names that it imports."""
    paths = sorted((SOURCE / package).rglob("*.py"))
    assert paths
    for path in paths:
        here = ".".join(("own", *path.relative_to(SOURCE).parent.parts))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), here)
                yield from (
                    (path, [*module.split("."), alias.name]) for alias in node.names
                )


def test_every_package_has_its_place():
    packages = {path.parent.name for path in SOURCE.glob("*/__init__.py")}
    assert packages == {*BELOW, "flows", "panel", "services"}


@pytest.mark.parametrize("package", BELOW)
def test_imports_only_what_is_below(package):
    allowed = {package, *BELOW[package]}
    wrong = [
        (path.name, name)
        for path, name in imports(package)
        if name[0] == "custom_components"
        or (name[0] == "own" and name[1] not in allowed)
    ]
    assert not wrong


def test_documents_know_nothing_of_home_assistant():
    assert "homeassistant" not in {name[0] for _, name in imports("documents")}


@pytest.mark.parametrize(
    ("libraries", "home"), [(FORMAT_LIBRARIES, "documents"), (SDKS, "providers")]
)
def test_libraries_stay_in_their_package(libraries, home):
    users = {
        path.relative_to(SOURCE).parts[0]
        for path, name in imports("")
        if name[0] in libraries
    }
    assert users == {home}
