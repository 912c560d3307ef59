"""Jinja templates with Home Assistant's functions, in an environment of our own."""

from ast import literal_eval
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cached_property
import re
import time
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import safe_range
import probatio

from homeassistant.core import HomeAssistant
from homeassistant.helpers.template import TemplateEnvironment

from ...const import LOGGER
from ...files import async_on_disk
from ..spec.yaml_text import from_yaml
from ..values import FunctionError, Variables, rough_size
from .helpers import TemplateHelpers

_MAX_OUTPUT_CHARS = 8_000_000
_MAX_REASON_CHARS = 500
# Home Assistant's functions belong on the event loop, but a template that works
# through this much text would hold the loop up.
_MAX_INLINE_WEIGHT = 4096
_NUMBER = re.compile(r"[+-]?(?!0\d)\d*(?:\.\d*)?", re.ASCII)


_MAX_SECONDS = 5
_deadline: ContextVar[float] = ContextVar("deadline")


def _range(*bounds: int) -> range:
    """Count as Jinja does, but not for ever: the model may choose the bounds."""
    if time.monotonic() > _deadline.get():
        raise TimeoutError(f"it ran for more than {_MAX_SECONDS} seconds")
    return safe_range(*bounds)


class TemplateInvalid(probatio.Invalid):
    """A template that does not compile."""

    line = 1
    """Counted from the start of the template."""


class Templates:
    """Compiles templates."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Create the environment. Home Assistant's own is left as it is."""
        self.hass = hass
        # An optional argument that was left out is no reason for a warning.
        self.environment = TemplateEnvironment(
            hass, log_fn=lambda _, message: LOGGER.debug("Template: %s", message)
        )
        # Jinja would work out `'sensor.x' | states` once, while compiling. It does not
        # when its optimizer is off and its last step asks for the context.
        finalize = self.environment.finalize or (lambda value: value)
        self.environment.finalize = jinja2.pass_context(
            lambda _, value: finalize(value)
        )
        self.environment.optimized = False
        self.environment.keep_trailing_newline = True
        self.environment.globals["range"] = _range
        self.environment.filters["from_yaml"] = from_yaml
        self.environment.globals["extended_openai"] = TemplateHelpers(hass)
        self.environment.globals["config_dir"] = hass.config.config_dir

    def compile(self, source: Any, kind: type[Template] | None = None) -> Template:
        """Compile a template. This is a validator for schemas."""
        if source is None or isinstance(source, (dict, list)):
            raise probatio.Invalid(
                "expected a template. One that starts with {{ needs quotes around it"
            )
        try:
            return (kind or Template)(self, str(source))
        except jinja2.TemplateSyntaxError as err:
            invalid = TemplateInvalid(f"invalid template: {err.message}")
            invalid.line = err.lineno
            raise invalid from err


class Template:
    """A compiled template. Unlike core's, it can pass a whole file."""

    def __init__(self, templates: Templates, source: str) -> None:
        """Compile the source."""
        self.source = source
        self._hass = templates.hass
        tree = templates.environment.parse(source)
        # The model may choose the bounds of `range`.
        self._may_be_slow = any(
            one.name == "range" for one in tree.find_all(nodes.Name)
        )
        self._reads_disk = any(
            one.attr == "skill_dir" for one in tree.find_all(nodes.Getattr)
        )
        self._compiled = self._compile(templates, tree)

    def _compile(self, templates: Templates, tree: nodes.Template) -> jinja2.Template:
        return templates.environment.from_string(tree)

    @cached_property
    def variables(self) -> set[str]:
        """Return the names that the template expects to be given."""
        return meta.find_undeclared_variables(
            self._compiled.environment.parse(self.source)
        )

    async def async_text(self, variables: Variables) -> str:
        """Render to text without white space around it."""
        return await self._async_render(variables, lambda parts: "".join(parts).strip())

    async def async_exact(self, variables: Variables) -> str:
        """Render to text, with all its white space."""
        return await self._async_render(variables, "".join)

    async def async_value(self, variables: Variables) -> Any:
        """Render to the number, list or mapping that the text spells, if any."""
        return await self._async_render(variables, lambda parts: _parse("".join(parts)))

    async def _async_render[T](
        self, variables: Variables, finish: Callable[[list[str]], T]
    ) -> T:
        def render() -> T:
            _deadline.set(time.monotonic() + _MAX_SECONDS)
            return finish(self._render(variables))

        if (
            self._may_be_slow
            or self._reads_disk
            or rough_size(variables, _MAX_INLINE_WEIGHT) > _MAX_INLINE_WEIGHT
        ):
            try:
                if self._reads_disk:
                    return await async_on_disk(render)
                return await self._hass.async_add_executor_job(render)
            except FunctionError as err:
                # The states changed under the template, or it called something that
                # insists on the event loop. Rendering again has no side effects.
                if type(err.__cause__) is not RuntimeError:
                    raise
        return render()

    def _render(self, variables: Mapping[str, Any]) -> list[str]:
        parts, length = [], 0
        try:
            for part in self._compiled.generate(variables):
                parts.append(part)
                if (length := length + len(part)) > _MAX_OUTPUT_CHARS:
                    break
        except Exception as err:
            # Some filters quote their whole input, which may be a file.
            reason = str(err).removeprefix("Template error: ")[:_MAX_REASON_CHARS]
            reason = reason or type(err).__name__
            raise FunctionError(f"Template error: {reason}") from err
        if length > _MAX_OUTPUT_CHARS:
            raise FunctionError(
                f"Template error: more than {_MAX_OUTPUT_CHARS} characters of output"
            )
        return parts


def _parse(text: str) -> Any:
    """Read rendered text by Home Assistant's rules, under which 007 stays text."""
    text = text.strip()
    try:
        value = literal_eval(text)
    except ValueError, TypeError, SyntaxError, MemoryError, RecursionError:
        return text
    if value is None or isinstance(value, (bool, dict, list, tuple, set)):
        return value
    return value if _NUMBER.fullmatch(text) else text
