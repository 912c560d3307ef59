"""A mistake in the YAML of an agent's functions, and the line that it is on."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
import re

import probatio
import yaml

from homeassistant.core import HomeAssistant, callback

from ...const import LOGGER
from ...helpers.wording import async_word
from ..templating.templates import TemplateInvalid

_NAME_LINE = re.compile(r"""\bspec:[\s\S]*?\bname:\s*["']?([\w-]+)""")
# YAML errors that are reported some lines after the mistake.
_BEGUN_EARLIER = re.compile("simple key|flow (sequence|mapping)")


@dataclass(frozen=True, slots=True)
class SpecProblem:
    """A mistake in the text."""

    name: str | None
    line: int
    cause: str
    """A validator's own words, or a translation key if there are `placeholders`."""
    placeholders: Mapping[str, str] | None = field(default=None, hash=False)

    @callback
    def async_describe(self, hass: HomeAssistant) -> str:
        """Say where and what it is, in the home's language."""
        cause = self.cause
        if self.placeholders is not None:
            cause = async_word(hass, cause, **self.placeholders)
        key = "spec_place" if self.name else "spec_place_unnamed"
        return async_word(hass, key, name=self.name, line=self.line, cause=cause)


def syntax_problem(text: str, err: Exception) -> SpecProblem:
    """Place a text that is not YAML."""
    line, reason = 1, str(err).partition("\n")[0]
    key, begun = "spec_invalid_yaml", None
    if isinstance(err, yaml.MarkedYAMLError) and err.problem_mark:
        line, reason = err.problem_mark.line + 1, err.problem or reason
        if quote := _unclosed_quote(text, err, line):
            line, key = quote, "spec_unclosed_quote"
        elif err.context_mark and _BEGUN_EARLIER.search(err.context or ""):
            begun = err.context_mark.line + 1
    elif isinstance(err, yaml.reader.ReaderError):
        line += text.encode()[: err.position].count(b"\n")
    lines = text.split("\n")
    if key == "spec_invalid_yaml":
        if re.match(r" *\t", lines[:line][-1]):
            key = "spec_tab"
        elif re.search(r"[:-]\s+\{[{%]", lines[: (line := begun or line)][-1]):
            key = "spec_unquoted_template"
    names = _NAME_LINE.findall("\n".join(lines[:line]))
    return SpecProblem(names[-1] if names else None, line, key, {"reason": reason})


def _unclosed_quote(text: str, err: yaml.MarkedYAMLError, line: int) -> int | None:
    """Return the line of a quote that runs on to the end, or to the faulty line."""
    if err.context_mark and "quoted scalar" in (err.context or ""):
        if "escape" not in (err.problem or ""):
            return err.context_mark.line + 1
        line = err.context_mark.line + 1
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text, Loader=yaml.CSafeLoader):
            assert token.start_mark
            assert token.end_mark
            if token.start_mark.line + 1 >= line:
                break
            is_quoted = getattr(token, "style", None) in ("'", '"')
            if is_quoted and token.end_mark.line + 1 == line:
                return int(token.start_mark.line) + 1
    return None


def item_problem(item: yaml.Node, err: Exception, *within: str) -> SpecProblem:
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
