"""Write a tool's name and schema in the form that every provider takes."""

from collections import ChainMap
from collections.abc import Container
from dataclasses import dataclass, field
import re
from typing import Any
import zlib

from homeassistant.util import slugify

type Schema = dict[str, Any]

_MAX_NAME_CHARS = 64
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")
_GOOD_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_GOOD_KEY = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_REFUSED_AT_THE_TOP = ("oneOf", "anyOf", "allOf", "enum", "not")
_HOLD_SCHEMAS = ("items", "additionalProperties", "anyOf", "oneOf", "allOf")
_HOLD_NAMED_SCHEMAS = ("properties", "$defs")


def portable_name(name: str) -> str:
    """Return a tool's name, or another that stays distinct if it would be refused."""
    if _GOOD_NAME.fullmatch(name):
        return name
    start = "" if re.match("[A-Za-z_]", name) else "_"
    return _with_checksum(start + _NOT_IN_NAME.sub("_", name), name)


def _with_checksum(start: str, name: str) -> str:
    return f"{start[: _MAX_NAME_CHARS - 9]}_{zlib.crc32(name.encode()):08x}"


def without_all_of(schema: Any) -> Any:
    """Merge each `allOf` into one schema.

    llama.cpp takes any `allOf` for an object, and Ollama drops it. Assist has one
    for a blind's position and for a fan's speed.
    """
    if isinstance(schema, list):
        return [without_all_of(one) for one in schema]
    if not isinstance(schema, dict):
        return schema
    merged = dict(schema)
    for key in _HOLD_SCHEMAS:
        if key in schema:
            merged[key] = without_all_of(schema[key])
    for key in _HOLD_NAMED_SCHEMAS:
        if isinstance(named := schema.get(key), dict):
            merged[key] = {name: without_all_of(one) for name, one in named.items()}
    for part in merged.pop("allOf", ()):
        merged = _both(merged, part)
    return merged


def _both(first: Any, second: Any) -> Any:
    """Return a schema for what fits two. In a conflict, the first wins."""
    if not isinstance(first, dict) or not isinstance(second, dict):
        return first
    both = second | first
    for key in first.keys() & second.keys():
        one, other = first[key], second[key]
        if key == "type" and (one, other) == ("number", "integer"):
            both[key] = other
        elif key.startswith(("min", "exclusiveMin")):
            both[key] = max(one, other)
        elif key.startswith(("max", "exclusiveMax")):
            both[key] = min(one, other)
        elif key == "enum":
            both[key] = [value for value in one if value in other]
        elif key == "required":
            both[key] = list(dict.fromkeys([*one, *other]))
        elif key == "items":
            both[key] = _both(one, other)
        elif key == "properties":
            both[key] = other | {
                name: _both(one[name], other.get(name)) for name in one
            }
    return both


@dataclass(slots=True)
class _Renamed:
    """The keys that were changed in an object, or in the objects of a list."""

    originals: dict[str, str] = field(default_factory=dict)
    below: dict[str, _Renamed] = field(default_factory=dict)

    def undo(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.undo(one) for one in value]
        if not isinstance(value, dict):
            return value
        return {
            self.originals.get(key, key): self.below[key].undo(one)
            if key in self.below
            else one
            for key, one in value.items()
        }


class PortableSchema:
    """A tool's parameters as the model gets them, and the way back."""

    def __init__(self, original: Schema) -> None:
        """Rewrite the schema."""
        self.original = original
        self._renamed = _Renamed()
        merged = without_all_of(original)
        kept = {k: v for k, v in merged.items() if k not in _REFUSED_AT_THE_TOP}
        top = {"type": "object", "properties": {}} | kept
        self.schema: Schema = _with_good_keys(top, self._renamed)

    def restore(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return a call's arguments under the keys that the tool knows."""
        restored: dict[str, Any] = self._renamed.undo(arguments)
        return restored


def _with_good_keys(schema: Any, renamed: _Renamed) -> Any:
    """Replace keys such as `entity id`, which Anthropic and Gemini refuse."""
    if not isinstance(schema, dict):
        return schema
    if "items" in schema:
        schema = schema | {"items": _with_good_keys(schema["items"], renamed)}
    if not isinstance(fields := schema.get("properties"), dict):
        return schema
    keys: dict[Any, str] = {}
    properties: Schema = {}
    for original, one in fields.items():
        key = keys[original] = _good_key(str(original), ChainMap(fields, properties))
        below = _Renamed()
        properties[key] = _with_good_keys(one, below)
        if key != str(original):
            renamed.originals[key] = original
        if below.originals or below.below:
            renamed.below[key] = below
    schema = schema | {"properties": properties}
    if isinstance(required := schema.get("required"), list):
        schema["required"] = [keys.get(name, name) for name in required]
    return schema


def _good_key(key: str, taken: Container[str]) -> str:
    if _GOOD_KEY.fullmatch(key):
        return key
    slug = slugify(key)
    if _GOOD_KEY.fullmatch(slug) and slug not in taken:
        return slug
    return _with_checksum(slug, key)
