"""Parse the YAML of an agent's functions, placing each mistake on its line."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
import re
from typing import Any, override

import probatio
import yaml

from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.json import json_bytes
from homeassistant.util import slugify

from ...const import LOGGER
from ..base import Toolkit
from ..templating.templates import TemplateInvalid, Templates
from ..tool import FunctionTool
from ..types import build_function
from .mending import mend_item
from .parameters import JsonSchema, tidy
from .yaml_text import BoundedLoader

_NAME = probatio.Match(
    r"[A-Za-z0-9_-]{1,64}\Z", msg="a name is 1 to 64 letters, digits, _ or -"
)
_NAME_LINE = re.compile(r"""\bspec:[\s\S]*?\bname:\s*["']?([\w-]+)""")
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


@dataclass(frozen=True, slots=True)
class SpecProblem:
    """A mistake in the text."""

    name: str | None
    line: int
    cause: str

    @override
    def __str__(self) -> str:
        """Say where and what it is."""
        where = f"{self.name}, line" if self.name else "Line"
        return f"{where} {self.line}: {self.cause}"


@dataclass(slots=True)
class Specs:
    """The tools that compiled, and why the others did not."""

    tools: dict[str, FunctionTool] = field(default_factory=dict)
    problems: list[SpecProblem] = field(default_factory=list)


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
            specs.problems.append(_problem(node, err, "function"))
            del specs.tools[name]
    specs.problems.sort(key=lambda problem: problem.line)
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
        specs.problems.append(_syntax_problem(text, err))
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
        except yaml.YAMLError as err:
            specs.problems.append(_syntax_problem(text, err))
        except Exception as err:  # noqa: BLE001
            specs.problems.append(_problem(node, err))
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


def _syntax_problem(text: str, err: Exception) -> SpecProblem:
    line, cause = 1, str(err).partition("\n")[0]
    if isinstance(err, yaml.MarkedYAMLError) and err.problem_mark:
        line, cause = err.problem_mark.line + 1, err.problem or cause
    elif isinstance(err, yaml.reader.ReaderError):
        line += text.encode()[: err.position].count(b"\n")
    lines = text.split("\n")[:line]
    if re.match(r" *\t", lines[-1]):
        cause = "a tab in the indentation. Use spaces"
    elif re.search(r"[:-]\s+\{[{%]", lines[-1]):
        cause = "a template that starts with { needs quotes around it"
    names = _NAME_LINE.findall("\n".join(lines))
    return SpecProblem(names[-1] if names else None, line, f"invalid YAML: {cause}")


def _problem(item: yaml.Node, err: Exception, *within: str) -> SpecProblem:
    """Place whatever went wrong, as one function must not take the others with it."""
    if not isinstance(err, probatio.Invalid):
        LOGGER.debug("A function could not be built", exc_info=err)
        err = probatio.Invalid(f"{type(err).__name__}: {err}")
    if isinstance(err, probatio.MultipleInvalid):
        # A misspelled key is both unknown and missing. The first has a line.
        err = min(
            err.errors, key=lambda one: isinstance(one, probatio.RequiredFieldInvalid)
        )
    node, line = _find(item, [*within, *err.path])
    if isinstance(err, TemplateInvalid) and isinstance(node, yaml.ScalarNode):
        below_key = node.style in ("|", ">")
        line = min(line + err.line - 1 + below_key, node.end_mark.line + 1)
    name, _ = _find(item, ["spec", "name"])
    keys = [str(key) for key in err.path if not isinstance(key, int)]
    return SpecProblem(
        name.value if isinstance(name, yaml.ScalarNode) and name is not item else None,
        line,
        f"{keys[-1]}: {err.error_message}" if keys else err.error_message,
    )


def _find(node: yaml.Node, path: Iterable[Hashable]) -> tuple[yaml.Node, int]:
    """Return the node as far along a path as there is one, and its key's line."""
    start = node
    for step in path:
        if isinstance(node, yaml.MappingNode):
            found = [pair for pair in node.value if pair[0].value == str(step)]
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            found = [(child, child) for child in node.value[step : step + 1]]
        else:
            found = []
        if found:
            start, node = found[-1]
    return node, start.start_mark.line + 1
