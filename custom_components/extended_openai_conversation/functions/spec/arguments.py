"""Check a model's arguments, first mending the slips that models make."""

from contextlib import suppress
import math
from typing import Any

import probatio

from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.json import json_dumps
from homeassistant.util.json import json_loads

from ..values import FunctionError
from .parameters import JsonSchema, alternatives_of, to_object_schema, types_of

_MAX_PROBLEMS = 5
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


class Arguments:
    """The arguments that a tool takes."""

    def __init__(self, parameters: JsonSchema) -> None:
        """Compile a tidy JSON Schema."""
        # To be listed as required is also to be declared.
        listed = {name: {"default": None} for name in parameters.get("required", ())}
        properties = parameters.get("properties", {})
        self._parameters = parameters | {
            "properties": properties | listed | properties,
            "additionalProperties": False,
        }
        self.schema = to_object_schema(self._parameters)

    def check(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the declared arguments, with defaults and in their own types."""
        arguments = _mend_object(given, self._parameters)
        try:
            self.schema(arguments)
        except probatio.MultipleInvalid as err:
            problems = "; ".join(map(str, err.errors[:_MAX_PROBLEMS]))
            raise FunctionError(f"Invalid arguments: {problems}") from err
        return arguments


def _mend_object(value: dict[str, Any], schema: JsonSchema) -> dict[str, Any]:
    properties = schema.get("properties", {})
    mended = {}
    if schema.get("additionalProperties") is not False:
        mended = {name: item for name, item in value.items() if name not in properties}
    for name, child in properties.items():
        item = value.get(name)
        # Small models send "" for a number or a choice that they mean to leave out.
        if item is None or (item == "" and not _takes_empty_text(child)):
            item = _default(child, name)
        if item is not None:
            mended[name] = _mend(item, child, name)
    return mended


def _default(schema: JsonSchema, name: str) -> Any:
    """Return the default, unless it is a word such as `none` that does not fit."""
    with suppress(FunctionError):
        if (value := schema.get("default")) is not None:
            value = _mend(value, schema, name)
            return value if value in schema.get("enum", [value]) else None
    return None


def _takes_empty_text(schema: JsonSchema) -> bool:
    return "string" in (types_of(schema) or ["string"]) and "" in schema.get(
        "enum", [""]
    )


def _mend(value: Any, schema: JsonSchema, name: str) -> Any:
    options = [
        (kind, option)
        for option in alternatives_of(schema) or [schema]
        for kind in types_of(option)
    ]
    if not options:
        return value
    # Home Assistant takes several ids as a list and as text, and so models mix them.
    if (
        name.endswith("_id")
        and isinstance(value, list)
        and types_of(schema) == ["string"]
    ):
        return ", ".join(map(str, value))
    options.sort(key=lambda option: not _is(value, option[0]))
    for kind, option in options:
        with suppress(ValueError, TypeError, OverflowError, probatio.Invalid):
            if not _is(value, kind):
                value = _convert(value, kind)
            if kind == "object":
                return _mend_object(value, option)
            if kind == "array" and isinstance(items := option.get("items"), dict):
                return [_mend(item, items, name) for item in value]
            return value
    expected = " or ".join(kind for kind, _ in options)
    raise FunctionError(f"Invalid arguments: expected {expected} at '{name}'")


def _is(value: Any, kind: str) -> bool:
    if isinstance(value, bool):
        return kind == "boolean"
    return isinstance(value, _PYTHON_TYPES[kind])


def _convert(value: Any, kind: str) -> Any:
    converted = value
    if kind == "boolean":
        converted = cv.boolean(value)
    elif kind == "string" and isinstance(value, (int, float)):
        converted = json_dumps(value)
    elif kind in ("integer", "number") and not isinstance(value, bool):
        converted = _number(value)
    elif kind == "array":
        is_json = isinstance(value, str) and value.lstrip().startswith("[")
        converted = json_loads(value) if is_json else [value]
    elif kind == "object" and isinstance(value, str):
        converted = json_loads(value)
    if not _is(converted, kind):
        raise ValueError(kind)
    return converted


def _number(value: Any) -> int | float:
    if isinstance(value, str):
        with suppress(ValueError):
            return int(value)
    if not math.isfinite(number := float(value)):
        raise ValueError(value)
    return int(number) if number.is_integer() else number
