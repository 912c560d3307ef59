"""Turn a spec's `parameters` into a schema that checks arguments.

Other agents and MCP publish a tool by converting its schema back to JSON Schema.
Only plain validators keep their types on that way, so only those are used.
"""

from contextlib import suppress
import re
from typing import Any

import probatio

from homeassistant.helpers import config_validation as cv

from .mending import mend_schema

type JsonSchema = dict[str, Any]

_SCALARS: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": probatio.Coerce(float),
    "boolean": bool,
    "null": None,
}
_TYPES = (*_SCALARS, "array", "object")
_NUMBER = probatio.Any(int, float, msg="expected a number")


def types_of(schema: JsonSchema) -> list[str]:
    """Return the types that a schema allows. None means any."""
    if "type" not in schema and "properties" in schema:
        return ["object"]
    return cv.ensure_list(schema.get("type"))


def alternatives_of(schema: JsonSchema) -> list[JsonSchema]:
    """Return the schemas of which a value without a type has to fit one."""
    return [] if types_of(schema) else schema.get("anyOf") or schema.get("oneOf") or []


def _pattern(value: Any) -> str:
    try:
        return re.compile(str(value)).pattern
    except re.error as err:
        raise probatio.Invalid(f"invalid pattern: {err}") from err


def tidy(schema: Any) -> JsonSchema:
    """Check a JSON Schema and mend what YAML makes of it as people type it."""
    if schema is None:
        return {}
    schema = mend_schema(schema)
    tidied: JsonSchema = _KEYWORDS(schema)
    if "const" in tidied:
        tidied["enum"] = [tidied.pop("const")]
    if not isinstance(tidied.get("required", []), list):
        del tidied["required"]
    # `required: true` on a property is an older way to say the same.
    for name, child in (schema.get("properties") or {}).items():
        if isinstance(child, dict) and child.get("required") is True:
            tidied["required"] = [*{*tidied.get("required", ()), str(name)}]
            tidied["required"].sort()
    if "enum" in tidied and types_of(tidied) == ["string"]:
        tidied["enum"] = [
            str(member).lower() if isinstance(member, bool) else str(member)
            for member in tidied["enum"]
            if member is not None
        ]
    return tidied


def _type(value: Any) -> str | list[str]:
    names = ["null" if name is None else name for name in cv.ensure_list(value)]
    if unknown := [name for name in names if name not in _TYPES]:
        raise probatio.Invalid(
            f"unknown type {unknown[0]}. The types are {', '.join(_TYPES)}"
        )
    return names[0] if len(names) == 1 else names


_KEYWORDS = probatio.Schema(
    {
        "type": _type,
        "description": cv.string,
        "properties": probatio.All(
            probatio.DefaultTo(dict), {probatio.Coerce(str): tidy}
        ),
        "required": probatio.Any(
            bool, probatio.All(probatio.EnsureList(), [cv.string])
        ),
        # A list of schemas describes a tuple, which is passed on unchecked.
        "items": lambda items: items if isinstance(items, list) else tidy(items),
        "enum": list,
        "pattern": _pattern,
        "anyOf": [tidy],
        "oneOf": [tidy],
        **dict.fromkeys(("minimum", "maximum"), _NUMBER),
        **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), _NUMBER),
        **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), int),
    },
    extra=probatio.ALLOW_EXTRA,
)


def to_validator(schema: JsonSchema) -> Any:
    """Return a validator for a tidy JSON Schema."""
    options = [_typed(kind, schema) for kind in types_of(schema)] or [
        to_validator(option) for option in alternatives_of(schema)
    ]
    validator = probatio.Any(*options) if len(options) > 1 else [*options, object][0]
    if "enum" in schema:
        return probatio.All(validator, probatio.In(schema["enum"]))
    return validator


def _typed(kind: str, schema: JsonSchema) -> Any:
    if kind == "object":
        return to_object_schema(schema)
    checks: list[Any]
    if kind == "array":
        items = schema.get("items")
        checks = [[to_validator(items)] if isinstance(items, dict) else list]
        checks += _length(schema, "minItems", "maxItems")
    elif kind == "string":
        checks = [str, *_length(schema, "minLength", "maxLength")]
        if pattern := schema.get("pattern"):
            # JSON Schema looks for a pattern anywhere, and Match at the start.
            # Its $ also does not match before a last line break.
            pattern = re.sub(r"(?<!\\)\$$", r"$(?!\\n)", pattern)
            with suppress(re.error):
                anchored = pattern.startswith("^")
                checks.append(
                    probatio.Match(pattern if anchored else rf"[\s\S]*?(?:{pattern})")
                )
    else:
        checks = [_SCALARS[kind], *(_range(schema) if kind != "null" else ())]
    return probatio.All(*checks) if len(checks) > 1 else checks[0]


def to_object_schema(schema: JsonSchema) -> probatio.Schema:
    """Return the validator of an object."""
    required = schema.get("required", ())
    keys = {}
    for name, child in schema.get("properties", {}).items():
        needed = name in required and "default" not in child
        marker = probatio.Required if needed else probatio.Optional
        keys[marker(name, description=child.get("description"))] = to_validator(child)
    closed = schema.get("additionalProperties") is False
    return probatio.Schema(
        keys, extra=probatio.PREVENT_EXTRA if closed else probatio.ALLOW_EXTRA
    )


def _length(schema: JsonSchema, least: str, most: str) -> list[Any]:
    if least in schema or most in schema:
        return [probatio.Length(min=schema.get(least), max=schema.get(most))]
    return []


def _range(schema: JsonSchema) -> list[Any]:
    least = schema.get("exclusiveMinimum", schema.get("minimum"))
    most = schema.get("exclusiveMaximum", schema.get("maximum"))
    if least is None and most is None:
        return []
    return [
        probatio.Range(
            min=least,
            max=most,
            min_included="exclusiveMinimum" not in schema,
            max_included="exclusiveMaximum" not in schema,
        )
    ]
