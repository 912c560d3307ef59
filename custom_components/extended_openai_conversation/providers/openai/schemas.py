"""JSON Schemas in the forms that OpenAI's APIs take."""

from typing import Any

from ..base import ToolSpec
from ..schemas import Schema

_STRICT_KEYWORDS = frozenset(
    {
        *("type", "title", "description", "enum", "const", "anyOf", "pattern"),
        *("properties", "required", "additionalProperties", "items", "format"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
        *("minItems", "maxItems"),
    }
)
_STRICT_FORMATS = frozenset(
    {
        "date-time",
        "date",
        "time",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
    }
)
# Not worth giving up strict mode for, as the answer is validated anyway.
_DISPENSABLE = frozenset({"default", "uniqueItems", "minLength", "maxLength"})


class _NotStrictError(Exception):
    """Strict mode cannot express a schema."""


def function(tool: ToolSpec) -> dict[str, Any]:
    """Return the description of a tool."""
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
    }


def output_format(schema: Schema) -> dict[str, Any]:
    """Return the format of an answer, which is enforced where the schema allows."""
    try:
        return {"name": "answer", "schema": _strict(schema, top=True), "strict": True}
    except _NotStrictError:
        return {"name": "answer", "schema": schema, "strict": False}


def _strict(schema: Any, *, top: bool = False) -> Schema:
    """Close every object and require all of its fields, the optional ones nullable."""
    if not isinstance(schema, dict) or (top and schema.keys() & {"anyOf", "enum"}):
        raise _NotStrictError
    strict = {key: value for key, value in schema.items() if key not in _DISPENSABLE}
    if strict.keys() - _STRICT_KEYWORDS or not strict.keys() & {"type", "anyOf"}:
        raise _NotStrictError
    if strict.get("format") not in _STRICT_FORMATS:
        strict.pop("format", None)
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(option) for option in strict["anyOf"]]
    if _may_be(strict, "array"):
        strict["items"] = _strict(strict.get("items"))
    if _may_be(strict, "object"):
        if not strict.get("properties") or strict.get("additionalProperties"):
            raise _NotStrictError
        required = strict.get("required", ())
        strict["properties"] = {
            name: _strict(field) if name in required else _nullable(_strict(field))
            for name, field in strict["properties"].items()
        }
        strict["required"] = list(strict["properties"])
        strict["additionalProperties"] = False
    return strict


def _may_be(schema: Schema, kind: str) -> bool:
    kinds = schema.get("type")
    return kind in (kinds if isinstance(kinds, list) else [kinds])


def _nullable(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def with_items(value: Any) -> Any:
    """Return a copy in which every array says what it holds, if only "anything"."""
    if isinstance(value, list):
        return [with_items(one) for one in value]
    if not isinstance(value, dict):
        return value
    copy = {key: with_items(one) for key, one in value.items()}
    return {"items": {}} | copy if _may_be(copy, "array") else copy
