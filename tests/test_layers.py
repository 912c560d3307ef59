"""Imports run one way."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from .common import SOURCE, write

# Each top-level module or package may import only those after it.
ORDER = (
    *("__init__", "panel", "services", "config_flow", "flows", "migration"),
    *("ai_task", "conversation", "diagnostics", "logbook", "sensor", "runtime"),
    *("agent", "providers", "tools", "functions", "knowledge", "files", "documents"),
    *("helpers", "const"),
)
BELOW = {name: set(ORDER[at + 1 :]) for at, name in enumerate(ORDER)}
BELOW["providers"] -= {"tools", "functions", "knowledge", "files"}
BELOW["documents"] = set()
FORMAT_LIBRARIES = {"PIL", "pypdfium2", "office_oxide", "olefile", "xlrd", "pi_heif"}
SDKS = {"openai", "anthropic", "ollama"}


def imports(package, source=SOURCE):
    """Yield each file of a package with every name that it imports, wherever it does."""
    paths = [*(source / package).rglob("*.py"), *source.glob(f"{package}.py")]
    assert paths
    for path in paths:
        here = ".".join(("own", *path.relative_to(source).parent.parts))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), here)
                yield from (
                    (path, [*module.split("."), alias.name]) for alias in node.names
                )


def file_of(parts, source):
    """Return the module that a dotted name is, or is defined in."""
    for path in (source.joinpath(*parts), source.joinpath(*parts[:-1])):
        for file in (path / "__init__.py", path.with_suffix(".py")):
            if file.exists():
                return file
    raise AssertionError(parts)


def cycle(source):
    """Return modules that import each other in a circle, if any do."""
    graph = defaultdict(set)
    for path, name in imports("", source):
        if name[0] == "own":
            graph[path].add(file_of(name[1:], source))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as err:
        return {path.relative_to(source).as_posix() for path in err.args[1]}
    return None


def test_everything_has_its_place():
    packages = {path.parent.name for path in SOURCE.glob("*/__init__.py")}
    assert packages | {path.stem for path in SOURCE.glob("*.py")} == set(ORDER)


@pytest.mark.parametrize("package", ORDER)
def test_imports_only_what_is_below(package):
    allowed = {package, *BELOW[package]}
    wrong = [
        (path.name, name)
        for path, name in imports(package)
        if name[0] == "custom_components"
        or (name[0] == "own" and name[1] not in allowed)
    ]
    assert not wrong


def test_no_import_cycle():
    assert cycle(SOURCE) is None


def test_cycle_is_found_wherever_the_import_stands(tmp_path):
    write(tmp_path / "a/__init__.py", "from .b import B")
    write(tmp_path / "a/b.py", "def late():\n    from .. import c")
    write(tmp_path / "c.py", "if TYPE_CHECKING:\n    from .a import B")
    assert cycle(tmp_path) == {"a/__init__.py", "a/b.py", "c.py"}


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
