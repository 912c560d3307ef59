"""Read a spec as its author meant it. The earlier project checked none of this."""

from contextlib import suppress
from typing import Any

import probatio

from homeassistant.helpers import config_validation as cv

_ALIASES = {
    "string": "str text date time datetime date-time enum",
    "integer": "int long",
    "number": "float double decimal",
    "boolean": "bool",
    "null": "none",
    "array": "list tuple",
    "object": "dict dictionary map",
}
_TYPES = {
    name: kind for kind, names in _ALIASES.items() for name in (kind, *names.split())
}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_LENGTHS = ("minLength", "maxLength", "minItems", "maxItems")
_HOLD_SCHEMAS = ("properties", "additionalProperties", "patternProperties", "$defs")


def mend_item(item: dict[Any, Any]) -> dict[Any, Any]:
    """Move keys that are indented too little to where they belong."""
    if not isinstance(item.get("spec"), dict):
        return item
    item = dict(item)
    spec = _take(item, "name", "description", "parameters") | item["spec"]
    parameters = spec.get("parameters") or {}
    if isinstance(parameters, dict):
        parameters = _take(spec, "properties", "required") | _filled(parameters)
        if "properties" not in parameters and "definitions" not in parameters:
            names = [
                name
                for name, child in parameters.items()
                if isinstance(child, dict) and name not in _HOLD_SCHEMAS
            ]
            parameters["properties"] = _take(parameters, *names)
    return item | {"spec": spec | {"parameters": parameters}}


def mend_schema(written: Any) -> Any:
    """Mend one level of a JSON Schema."""
    if isinstance(written, str):
        written = {"type" if written.lower() in _TYPES else "description": written}
    if not isinstance(written, dict):
        return written
    schema = _filled(written)
    _mend_properties(schema)
    if isinstance(kind := schema.get("type"), (str, list)):
        kinds = [_TYPES.get(str(one).lower(), one) for one in cv.ensure_list(kind)]
        schema["type"] = kinds if isinstance(kind, list) else kinds[0]
    if isinstance(required := schema.get("required"), (str, list)):
        schema["required"] = [name for name in _listed(required) if name is not None]
    _mend_bounds(schema)
    if schema.get("type") == "array":
        _mend_items(schema)
    if isinstance(schema.get("enum"), (str, list)):
        _mend_enum(schema)
    return schema


def _take(source: dict[Any, Any], *keys: Any) -> dict[Any, Any]:
    return {key: source.pop(key) for key in keys if key in source}


def _filled(schema: dict[Any, Any]) -> dict[Any, Any]:
    """Leave out the keys that have nothing after their colon."""
    return {key: value for key, value in schema.items() if value is not None}


def _listed(value: str | list[Any]) -> list[Any]:
    if isinstance(value, list):
        return value
    return [part.strip() for part in value.split(",") if part.strip()]


def _mend_properties(schema: dict[str, Any]) -> None:
    properties = schema.get("properties")
    if isinstance(properties, list) and all(isinstance(x, dict) for x in properties):
        properties = {
            name: child
            for one in properties
            for name, child in (
                {one["name"]: one} if isinstance(one.get("name"), str) else one
            ).items()
        }
    if not isinstance(properties, dict):
        return
    schema["properties"] = properties = dict(properties)
    # These are indented too far. A property of such a name would be a mapping.
    for key in ("required", "additionalProperties", "type"):
        value = properties.get(key, {})
        if not isinstance(value, dict) and (key != "type" or value == "object"):
            del properties[key]
            if value is not None:
                schema.setdefault(key, value)


def _mend_bounds(schema: dict[str, Any]) -> None:
    for key in (*_BOUNDS, *_LENGTHS):
        if isinstance(value := schema.get(key), bool):
            # An older way to say that the minimum or maximum itself is left out
            del schema[key]
            if value and (bound := key.removeprefix("exclusive").lower()) in schema:
                schema[key] = schema.pop(bound)
        elif isinstance(value, str):
            schema[key] = _member(value, "number")


def _mend_items(schema: dict[str, Any]) -> None:
    items = schema.get("items", {})  # OpenAI refuses an array without it.
    if isinstance(items, list) and len(items) == 1:
        [items] = items
    if isinstance(items, str):
        items = mend_schema(items)
    members = cv.ensure_list(schema.get("enum"))
    if isinstance(items, dict) and members and not isinstance(members[0], list):
        items = _take(schema, "enum") | items
    schema["items"] = items


def _mend_enum(schema: dict[str, Any]) -> None:
    members = [_member(one, schema.get("type")) for one in _listed(schema.pop("enum"))]
    if members:
        schema["enum"] = members


def _member(value: Any, kind: Any) -> Any:
    """Return the number or boolean that a text spells, if the type wants one."""
    with suppress(ValueError, probatio.Invalid):
        if kind == "boolean":
            return cv.boolean(value)
        if kind in ("integer", "number") and isinstance(value, str):
            return int(number) if (number := float(value)).is_integer() else number
    return value
