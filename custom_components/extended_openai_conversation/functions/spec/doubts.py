"""Find the slips with which a spec compiles, but cannot do what its author meant."""

from collections.abc import Iterator
import re

import jinja2
from jinja2 import meta, nodes
import yaml

from ..base import Function
from ..templating.templates import Templates
from ..tool import FunctionTool
from ..types.composite import Composite
from .problems import SpecProblem

# What each type gives its templates, besides the arguments
_GIVEN = {
    "composite": {"item"},
    "rest": {"value", "value_json"},
    "scrape": {"value", "value_json"},
    "script": {"context", "repeat", "this", "trigger", "wait", "value"},
    "sqlite": {"exposed_entities", "is_exposed", "is_exposed_entity_in_query", "raise"},
}
_NOT_TEMPLATES = ("payload", "password", "select", "alias", "description")
# YAML joins such a line to the item above it, if it is indented further.
_DASHED_PATH = re.compile(r"""^-\S+| -["']?/\S*""")


def find_doubts(
    templates: Templates, item: yaml.Node, tool: FunctionTool
) -> Iterator[SpecProblem]:
    """Yield the slips in one function."""

    def doubt(line: int, key: str, /, **placeholders: str) -> SpecProblem:
        return SpecProblem(tool.name, line + 1, key, placeholders)

    parts = {key.value: value for key, value in item.value}
    if "function" not in parts:  # It came from a merge key.
        return
    own_keys = set(_keys(templates, tool.function)) - {"name"}
    spec = parts.get("spec")
    outer = [*item.value, *(spec.value if isinstance(spec, yaml.MappingNode) else ())]
    for key, _ in outer:
        if key.value in own_keys:
            yield doubt(key.start_mark.line, "spec_misplaced_key", key=key.value)

    entries = list(_entries(parts["function"], ()))
    parameters = [
        *tool.json_schema["properties"],
        *tool.json_schema.get("required", ()),
    ]
    known = {*parameters, *_defined(entries)}
    for path, node in entries:
        line = node.start_mark.line
        if path[-1:] == ("allow_dir",) and (dashed := _DASHED_PATH.search(node.value)):
            line = node.end_mark.line if dashed.start() else line
            yield doubt(line, "spec_dash_without_space", value=dashed[0].strip())
        elif path and (path[-1] not in _NOT_TEMPLATES or "data" in path):
            first = line + 1 if node.style in ("|", ">") else line
            last = node.end_mark.line
            for name in _needed(templates, node.value):
                if name.name not in known:
                    known.add(name.name)
                    yield doubt(
                        min(first + name.lineno - 1, last),
                        "spec_unknown_variable",
                        variable=name.name,
                        parameters=", ".join(dict.fromkeys(parameters)) or "-",
                    )


def _keys(templates: Templates, function: Function) -> Iterator[str]:
    """Yield the keys that a function or one of its steps can have."""
    yield from map(str, function.schema(templates))
    for step in function.steps if isinstance(function, Composite) else ():
        yield from _keys(templates, step)


type _Entry = tuple[tuple[str, ...], yaml.ScalarNode]


def _entries(node: yaml.Node, path: tuple[str, ...]) -> Iterator[_Entry]:
    """Yield every scalar, with the keys that it is under."""
    if isinstance(node, yaml.MappingNode):
        for key, child in node.value:
            yield from _entries(child, (*path, str(key.value)))
    elif isinstance(node, yaml.SequenceNode) and node.value:
        for child in node.value:
            yield from _entries(child, path)
    if not node.value:  # An empty list or mapping still defines its key.
        yield path, yaml.ScalarNode("", "", node.start_mark, node.end_mark)
    elif isinstance(node, yaml.ScalarNode):
        yield path, node


def _defined(entries: list[_Entry]) -> Iterator[str]:
    """Yield the variables that the function's types and steps bring."""
    for path, node in entries:
        if path[-1:] == ("type",):
            yield from _GIVEN.get(node.value, ())
        elif path[-1:] == ("response_variable",) or path[-2:] == ("sensor", "name"):
            yield node.value
        if "variables" in path:
            yield from path[path.index("variables") + 1 :][:1]


def _needed(templates: Templates, source: str) -> Iterator[nodes.Name]:
    """Yield the variables that a template reads, unless it allows for their absence."""
    if "{{" not in source and "{%" not in source:
        return
    try:
        tree = templates.environment.parse(source)
        wanted = meta.find_undeclared_variables(tree)
    except jinja2.TemplateError:  # Under this key it is plain text.
        return
    names = list(tree.find_all(nodes.Name))
    wanted -= {name.name for name in names if name.ctx != "load"}
    for check in tree.find_all((nodes.Filter, nodes.Test)):
        assert isinstance(check, (nodes.Filter, nodes.Test))
        is_guard = check.name in ("default", "d", "defined", "undefined")
        if is_guard and isinstance(check.node, nodes.Name):
            wanted.discard(check.node.name)
    yield from (name for name in names if name.name in wanted)
