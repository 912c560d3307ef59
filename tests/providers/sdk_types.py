"""Check a request's body against the types that an SDK declares for it."""

from collections.abc import Iterable, Mapping
from functools import cache
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    get_args,
    get_origin,
    get_type_hints,
)

from typing_extensions import is_typeddict


def check_type(body, expected):
    """Fail on a wrong type, a missing key or an unknown key, at any depth."""
    if fault := _fault(body, expected, "body"):
        raise AssertionError(fault)


@cache
def _fields(typed_dict):
    return get_type_hints(typed_dict, include_extras=True)


def _is_required(hint):
    if get_origin(hint) is Annotated:
        return _is_required(get_args(hint)[0])
    return get_origin(hint) is Required


def _fault(value, hint, path):
    """Return what keeps a JSON value from being of a type, if anything."""
    hint = getattr(hint, "__value__", hint)  # An alias.
    origin, args = get_origin(hint), get_args(hint)
    if origin in (Annotated, Required, NotRequired):
        return _fault(value, args[0], path)
    if origin is UnionType:
        faults = [_fault(value, option, path) for option in args]
        # The option that matched furthest is most likely the one that was meant.
        return all(faults) and max(faults, key=lambda fault: fault.index(" "))
    if origin is Literal:
        fits = any(value == one and type(value) is type(one) for one in args)
    elif is_typeddict(origin or hint):
        if fits := isinstance(value, dict):
            return _fault_in_keys(value, _fields(origin or hint), path)
    elif origin and issubclass(origin, Mapping):
        if fits := isinstance(value, dict):
            return _fault_in_items(value.items(), args[1], path)
    elif origin and issubclass(origin, Iterable):
        if fits := isinstance(value, list):
            return _fault_in_items(enumerate(value), args[0], path)
    else:
        fits = hint in (Any, object, type(value)) or (hint, type(value)) == (float, int)
    return None if fits else f"{path} is {value!r:.80}, not {hint!r:.200}"


def _fault_in_items(items, hint, path):
    faults = (_fault(item, hint, f"{path}[{key}]") for key, item in items)
    return next(filter(None, faults), None)


def _fault_in_keys(value, fields, path):
    if unknown := value.keys() - fields.keys():
        return f"{path} has unknown keys: {sorted(unknown)}"
    if missing := [k for k in fields if _is_required(fields[k]) and k not in value]:
        return f"{path} lacks {missing}"
    faults = (_fault(value[key], fields[key], f"{path}.{key}") for key in value)
    return next(filter(None, faults), None)
