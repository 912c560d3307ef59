"""Render a template to pieces."""

from collections.abc import Callable, Collection, Iterable, Set
from functools import partial, wraps
from typing import Any, Literal, override

import jinja2
from jinja2 import nodes
from jinja2.filters import make_attrgetter
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from ...base import Call
from ...values import Choices, Variables
from ..templates import Template, Templates
from .formatting import braces, percent
from .pieces import Pieces, TemplateValue, own
from .shapes import may_be_whole

# How authors escape by hand, for SQL, the shell and JSON
_ESCAPES = {
    ("'", "''"),
    ("'", r"'\''"),
    ("'", "'\"'\"'"),
    ('"', r"\""),
    ("\\", r"\\"),
    ("\n", r"\n"),
    ("\r", r"\r"),
    ("\t", r"\t"),
}


class _Marker(NodeTransformer):
    """Rewrites a template so that all the author's text is marked as such."""

    def __init__(self, functions: Set[str]) -> None:
        self._functions = functions

    @override
    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        match node:
            case nodes.TemplateData(data=text) | nodes.Const(value=str(text)):
                return _through("_own", nodes.Const(text))
            case nodes.Call(
                node=nodes.Getattr(attr="replace", node=of),
                args=[nodes.Const(value=old), nodes.Const(value=new)] as pair,
            ) if (old, new) in _ESCAPES or old == " ":
                return super().generic_visit(_through("replace", of, *pair))
            case nodes.Import() | nodes.FromImport() | nodes.Include():
                return node
            case nodes.CallBlock():  # Jinja needs its call to stay a call.
                node.body = [self.visit(child) for child in node.body]
                return node
        names = set()
        if isinstance(node, nodes.Name) and node.name == "config_dir":
            names = {node.name}
        elif isinstance(node, nodes.Call):
            names = {name.name for name in node.find_all(nodes.Name)}
        node = super().generic_visit(node)
        if isinstance(node, nodes.Mod):
            return _through("_percent", node.left, node.right)
        if isinstance(node, nodes.Concat):
            return _through("_concat", nodes.List(node.nodes))
        if isinstance(node, nodes.Expr) and names and names <= self._functions:
            return _through("_fixed", node, *map(nodes.Const, sorted(names)))
        return node


def _through(name: str, node: nodes.Expr, *args: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, name, [*args], [], None, None, lineno=node.lineno or 1)


@jinja2.pass_context
def _fixed(context: Context, value: Any, *names: str) -> Any:
    """Mark text that came from global names, unless an argument took one of them."""
    known = context.environment.globals
    if type(value) is str and all(context.get(name) is known[name] for name in names):
        return Pieces([TemplateValue(value, value, fixed=True)])
    return value


def _encoding(filter_: Callable[..., str], kind: Literal["url", "json"]) -> Any:
    """Note that a filter has escaped a value already."""

    @wraps(filter_)
    def encode(*args: Any, **options: Any) -> Pieces:
        raw = args[1] if hasattr(filter_, "jinja_pass_arg") else args[0]
        return Pieces([TemplateValue(str(filter_(*args, **options)), raw, kind)])

    return encode


@jinja2.pass_environment
def _join_filter(
    environment: jinja2.Environment,
    items: Iterable[Any],
    d: str = "",
    attribute: str | int | None = None,
) -> Pieces:
    return _join(map(make_attrgetter(environment, attribute), items), d)


def _join(items: Iterable[Any], d: str) -> Pieces:
    """Join values, of which each stays one."""
    parts: list[Any] = []
    for item in items:
        parts += (d, item)
    return Pieces.concat(parts[1:] if d else parts[1::2])


def _replace(text: Any, old: str, new: str, count: int = -1) -> str:
    """Replace. What the author escapes by hand is not escaped twice."""
    pieces, old = Pieces.of(text), str(old)
    if (old, new) in _ESCAPES and pieces.whole:
        return pieces
    if old == " " and new in ("+", "%20"):
        return _join(str(text).split(" ", count), own(new))
    replaced = pieces.replace(old, str(new), count)
    if old and (swapped := pieces.swap(old, str(new))) == replaced:
        return swapped
    return replaced


def _wrap_format(sandboxed: Callable[[Any], Any], method: Any) -> Any:
    """Wrap a `format` method as the sandbox does, and keep its values apart."""
    wrapped = sandboxed(method)
    if wrapped and method.__name__ == "format" and isinstance(method.__self__, Pieces):
        return braces(method.__self__, wrapped)
    return wrapped


class QuotingTemplate(Template):
    """A template whose output is code, in which values have to stay data."""

    @override
    def _compile(self, templates: Templates, tree: nodes.Template) -> jinja2.Template:
        environment = templates.environment.overlay(
            finalize=jinja2.pass_context(lambda _, value: Pieces.of(value))
        )
        environment.concat = Pieces.concat  # type: ignore[method-assign]
        environment.wrap_str_format = partial(_wrap_format, environment.wrap_str_format)  # type: ignore[method-assign]
        filters = environment.filters
        environment.filters = filters | {
            "_own": own,
            "_concat": Pieces.concat,
            "_fixed": _fixed,
            "_percent": percent,
            "format": lambda form, *args, **names: percent(form, names or args),
            "join": _join_filter,
            "replace": _replace,
            "urlencode": _encoding(filters["urlencode"], "url"),
            "to_json": _encoding(filters["to_json"], "json"),
            "tojson": _encoding(filters["tojson"], "json"),
        }
        functions = environment.globals.keys() - _assigned(tree)
        return environment.from_string(_Marker(functions).visit(tree))

    async def async_pieces(self, call: Call, variables: Variables) -> Pieces:
        """Render to the author's text and the values."""
        chosen = {
            name: _chosen(variables[name], members)
            for name, members in call.choices.items()
            if name in variables
        }
        return await self._async_render({**variables, **chosen}, Pieces.concat)

    def may_be_whole(self, choices: Choices) -> bool:
        """Return whether this can render to a single value and nothing else."""
        tree = self._compiled.environment.parse(self.source)
        return may_be_whole(tree, choices.keys())


def _chosen(value: Any, members: Collection[Any]) -> Any:
    if isinstance(value, list):
        return [_chosen(item, members) for item in value]
    return own(value) if isinstance(value, str) and value in members else value


def _assigned(tree: nodes.Template) -> set[str]:
    return {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}


def compile_quoting(templates: Templates) -> Callable[[Any], Template]:
    """Return the validator for a key whose template is code."""
    return partial(templates.compile, kind=QuotingTemplate)
