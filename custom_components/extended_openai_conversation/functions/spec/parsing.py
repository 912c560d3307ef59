"""Parse the YAML of an agent's functions, placing each mistake on its line."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
import re
from typing import Any

import probatio
import yaml

from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.json import json_bytes
from homeassistant.util import slugify

from ..base import Toolkit
from ..templating.templates import Templates
from ..tool import FunctionTool
from ..types import build_function
from .doubts import find_doubts
from .mending import mend_item
from .parameters import JsonSchema, tidy
from .problems import SpecProblem, item_problem, syntax_problem
from .yaml_text import BoundedLoader

_NAME = probatio.Match(
    r"[A-Za-z0-9_-]{1,64}\Z", msg="a name is 1 to 64 letters, digits, _ or -"
)
# Copying from a web page or a chat brings these along.
_INDENT = re.compile(r"^[ \xa0-]*(?:\w+:\xa0+)?", re.MULTILINE)
_FENCE = re.compile(r"^```\w*[ \r]*$", re.MULTILINE)
_USES_DELAY = re.compile(r"\{[{%][^{}]*\bdelay\b")
_YES_OR_NO = re.compile("yes|no|Yes|No|YES|NO")
_BOOL = "tag:yaml.org,2002:bool"
_NULL = "tag:yaml.org,2002:null"
_DATE = "tag:yaml.org,2002:timestamp"


class _SpecLoader(BoundedLoader):
    """Keeps on, off, yes, no and dates as text, as in `enum: [on, off]`."""

    yaml_implicit_resolvers = {
        first: [
            (tag, pattern)
            for tag, pattern in resolvers
            if tag != _DATE and (tag != _BOOL or first in tuple("tTfF"))
        ]
        for first, resolvers in BoundedLoader.yaml_implicit_resolvers.items()
    }


@dataclass(slots=True)
class Specs:
    """The tools that compiled, and why the others did not."""

    tools: dict[str, FunctionTool] = field(default_factory=dict)
    problems: list[SpecProblem] = field(default_factory=list)
    doubts: list[SpecProblem] = field(default_factory=list)
    """Slips in tools that did compile."""


async def async_parse_specs(toolkit: Toolkit, text: str, owner: str = "") -> Specs:
    """Parse and compile function specs."""
    if not text.strip():
        return Specs()
    hass = toolkit.hass
    specs, nodes = await hass.async_add_executor_job(_parse, toolkit, text)
    for name, node in nodes.items():
        specs.tools[name].owner = owner
        try:
            await specs.tools[name].function.async_prepare(hass)
        except Exception as err:  # noqa: BLE001
            specs.problems.append(item_problem(node, err, "function"))
            del specs.tools[name]
    for found in (specs.problems, specs.doubts):
        found.sort(key=lambda problem: problem.line)
    return specs


def _parse(toolkit: Toolkit, text: str) -> tuple[Specs, dict[str, yaml.Node]]:
    """Return the specs, and where in the text each tool came from."""
    text = _INDENT.sub(lambda match: match[0].replace("\xa0", " "), text)
    text = _FENCE.sub("", text.removeprefix("\ufeff"))
    specs = Specs()
    nodes: dict[str, yaml.Node] = {}
    try:
        root = _SpecLoader(text).root()
    except (yaml.YAMLError, UnicodeError) as err:
        specs.problems.append(syntax_problem(text, err))
        return specs, nodes
    if root is None:
        return specs, nodes
    schema = _item_schema(toolkit.templates)
    for node in root.value if isinstance(root, yaml.SequenceNode) else [root]:
        if node.tag == _NULL:  # A dash with nothing after it
            continue
        try:
            tool = _build_tool(toolkit, schema, node)
            if specs.tools.setdefault(tool.name, tool) is not tool:
                raise probatio.Invalid(  # noqa: TRY301
                    "an earlier function has this name", path=["spec", "name"]
                )
            nodes[tool.name] = node
            specs.doubts += find_doubts(toolkit.templates, node, tool)
        except yaml.YAMLError as err:
            specs.problems.append(syntax_problem(text, err))
        except Exception as err:  # noqa: BLE001
            specs.problems.append(item_problem(node, err))
    return specs, nodes


def _without_unknown_keys(spec: Any) -> Any:
    """Drop keys such as `strict`, but keep a misspelled or misplaced one to refuse."""
    if not isinstance(spec, dict):
        return spec
    meant = ("spec", "name", "description", "parameters", "function", "admin_only")
    return {
        key: value
        for key, value in spec.items()
        if get_close_matches(str(key), meant, cutoff=0.8)
    }


def _portable(name: str) -> str:
    """Respell a name with dots or accents, which only some servers take."""
    if not re.fullmatch(r"[\w.:/-]+", name):
        return name
    return re.sub(r"[.:/]", "_", name) if name.isascii() else slugify(name)


def _parameters(value: Any) -> JsonSchema:
    parameters = tidy(value)
    if parameters.get("type", "object") != "object":
        raise probatio.Invalid("must be object", path=["type"])
    try:
        json_bytes(parameters)
    except TypeError as err:
        raise probatio.Invalid(f"not valid JSON Schema: {err}") from err
    return parameters


def _item_schema(templates: Templates) -> probatio.Schema:
    spec = {
        probatio.Required("name"): probatio.All(cv.string, _portable, _NAME),
        probatio.Optional("description", default=""): probatio.All(
            probatio.DefaultTo(""), cv.string
        ),
        probatio.Optional("parameters", default=dict): _parameters,
    }
    return probatio.Schema(
        {
            probatio.Required("spec"): probatio.All(_without_unknown_keys, spec),
            probatio.Required("function"): partial(build_function, templates),
        }
    )


def _build_tool(
    toolkit: Toolkit, schema: probatio.Schema, node: yaml.Node
) -> FunctionTool:
    if not isinstance(node, yaml.MappingNode):
        raise probatio.Invalid("expected `- spec:` and `function:` for each function")
    keys = [key.value for key, _ in node.value]
    if keys.count("spec") > 1 or keys.count("function") > 1:
        raise probatio.Invalid("two functions in one item. Start each with `- spec:`")
    _restore_booleans(node)
    written = _SpecLoader("").build(node)
    item = schema(_without_unknown_keys(mend_item(written)))
    tool = FunctionTool(toolkit, **item["spec"], function=item["function"])
    # A function that does its own waiting would otherwise wait twice.
    tool.can_wait = not _USES_DELAY.search(str(written["function"]))
    return tool


def _restore_booleans(node: yaml.Node, *, in_script: bool = False) -> None:
    """Read yes and no in a script as Home Assistant does. As text, no is true."""
    children = node.value
    if isinstance(node, yaml.ScalarNode):
        if in_script and not node.style and _YES_OR_NO.fullmatch(node.value):
            node.tag = _BOOL
        return
    if isinstance(node, yaml.MappingNode):
        pairs = [(key.value, child.value) for key, child in node.value]
        in_script |= ("type", "script") in pairs
        children = [child for _, child in node.value]
    for child in children:
        _restore_booleans(child, in_script=in_script)
