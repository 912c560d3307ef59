"""Tell from a template's source whether the model may write all of its output."""

from collections.abc import Iterable, Set

from jinja2 import nodes

# What some part of a template can output: nothing, one value, or the author's text
# or several values.
_NOTHING, _ONE, _MORE = 0, 1, 2

type _Shapes = set[int]


def may_be_whole(tree: nodes.Template, own_names: Set[str]) -> bool:
    """Return whether some path outputs one value and nothing else."""
    return _ONE in _Shaper(own_names).in_turn(tree.body)


class _Shaper:
    def __init__(self, own_names: Set[str]) -> None:
        self._names: dict[str, _Shapes] = {name: {_MORE} for name in own_names}

    def in_turn(self, parts: Iterable[nodes.Node]) -> _Shapes:
        shapes = {_NOTHING}
        for part in parts:
            after = self._of(part)
            shapes = {min(one + other, _MORE) for one in shapes for other in after}
        return shapes

    def _of(self, node: nodes.Node) -> _Shapes:
        match node:
            case nodes.TemplateData(data=text) | nodes.Const(value=text):
                return {_MORE if str(text).strip() else _NOTHING}
            case nodes.Output(nodes=parts) | nodes.Concat(nodes=parts):
                return self.in_turn(parts)
            case (
                nodes.Mod(left=form)
                | nodes.Filter(name="format", node=nodes.Expr() as form)
                | nodes.Call(node=nodes.Getattr(attr="format", node=form))
            ) if isinstance(form, nodes.Const) and " " in str(form.value).strip():
                return {_MORE}
            case nodes.Add():
                return self.in_turn((node.left, node.right))
            case nodes.If():
                bodies = [node.body, *(one.body for one in node.elif_), node.else_]
                return set().union(*map(self.in_turn, bodies))
            case nodes.CondExpr():
                other = self._of(node.expr2) if node.expr2 else {_NOTHING}
                return self._of(node.expr1) | other
            case nodes.For():
                return self.in_turn(node.body) | self.in_turn(node.else_)
            case nodes.Call(node=nodes.Name(name="raise")):
                return set()
            case nodes.Filter(
                name="trim" | "replace" | "upper" | "lower", node=nodes.Expr() as of
            ):
                return self._of(of)
            case nodes.Name():
                return self._names.get(node.name, {_ONE})
            case nodes.Assign() | nodes.AssignBlock():
                self._assign(node)
            case nodes.With():
                return self.in_turn(node.body)
            case nodes.Expr() | nodes.FilterBlock() | nodes.CallBlock():
                return {_ONE}
        return {_NOTHING}

    def _assign(self, node: nodes.Assign | nodes.AssignBlock) -> None:
        if isinstance(node.target, nodes.Name):
            parts = [node.node] if isinstance(node, nodes.Assign) else node.body
            shapes = self.in_turn(parts)
            self._names[node.target.name] = shapes | self._names.get(
                node.target.name, set()
            )
