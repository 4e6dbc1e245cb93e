"""Completes the expressions of a verb from the names and the types of its input."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from thresher import _nodes
from thresher._arguments import fold_case
from thresher._expr import Expr
from thresher._expr.operand import FIELD_PLACEHOLDER
from thresher._nodes import Node
from thresher._query import Query, SelectItem
from thresher._select_list import expand_selectors
from thresher._windows import project


def resolved(query: Query, exprs: Sequence[Expr], hidden: Collection[bytes] = ()) -> list[Expr]:
    """The expressions with a copy for each column or field that they stand for, and with their final names.

    Selectors pass over the `hidden` columns, whose names are case-folded.
    """
    if not any(expr._node.kinds & {"selector", "typed", "named"} for expr in exprs):
        return list(exprs)
    columns = {name: kind for name, kind in query.input_types().items() if fold_case(name) not in hidden}
    return [_renamed(each) for expr in expand_selectors(exprs, columns) for each in _with_types(query, expr)]


def resolved_items(query: Query, exprs: Sequence[Expr], hidden: Collection[bytes] = ()) -> list[SelectItem]:
    return [(expr._node, expr._name or "literal") for expr in resolved(query, exprs, hidden)]


def _with_types(query: Query, expr: Expr) -> list[Expr]:
    if "typed" not in expr._node.kinds:
        return [expr]
    innermost = next(
        node for node in _nodes.find(expr._node, "typed") if "typed" not in node.children[0].kinds
    )

    def probe(node: Node) -> list[tuple[str, str]]:
        return project(query, [(node, "value")]).fields()

    def with_node(replacement: Node, field: str) -> Expr:
        node = _nodes.replace(expr._node, "typed", lambda each: replacement if each is innermost else each)
        return Expr(
            node,
            expr._name.replace(FIELD_PLACEHOLDER, field) if expr._name and field else expr._name,
            expr._order,
        )

    versions = innermost.value(innermost.children[0], probe)
    return [each for node, field in versions for each in _with_types(query, with_node(node, field))]


def _renamed(expr: Expr) -> Expr:
    name = expr._name or "literal"

    def rename(node: Node) -> Node:
        nonlocal name
        name = node.value(name)
        return node.children[0]

    node = _nodes.replace(expr._node, "named", rename)
    return expr if node is expr._node else Expr(node, name, expr._order)
