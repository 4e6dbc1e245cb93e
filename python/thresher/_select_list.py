"""Turns the expressions of a verb into the select list of a query."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from thresher import _nodes
from thresher._arguments import fold_case
from thresher._expr import Expr
from thresher._expr.operand import NAME_PLACEHOLDER
from thresher._nodes import Columns, Node
from thresher._query import SelectItem
from thresher.errors import BinderError


def expand_selectors(exprs: Iterable[Expr], columns: Columns) -> list[Expr]:
    """Repeats each expression that has a selector, such as `col("*")`, once for each selected column."""
    result = []
    for given in exprs:
        expr = _expand_variadic(given, columns)
        selectors = {tuple(node.value(columns)) for node in _nodes.find(expr._node, "selector")}
        if len(selectors) > 1:
            raise BinderError("An expression can be repeated for only one list of columns")
        result += [_for_column(expr, name) for name in selectors.pop()] if selectors else [expr]
    return result


def _expand_variadic(expr: Expr, columns: Columns) -> Expr:
    """Expands a selector among the arguments of a function such as `coalesce` into one for each column."""
    if not {"variadic", "selector"} <= expr._node.kinds:
        return expr
    first_names = []

    def expand(node: Node) -> Node:
        if not node.value.gathers:
            return node
        given = [Expr(child, name) for child, name in zip(node.children, node.value.names, strict=True)]
        items = items_of(given, columns)
        first_names.extend(names_of(items))
        return Node("variadic", replace(node.value, names=names_of(items)), [child for child, _ in items])

    node = _nodes.replace(expr._node, "variadic", expand)
    whole = Expr(node, expr._name, expr._order)
    return whole if "selector" in node.kinds or not first_names else _for_column(whole, first_names[0])


def _for_column(expr: Expr, name: str) -> Expr:
    def name_arguments(call: Node) -> Node:
        names = [each.replace(NAME_PLACEHOLDER, name) for each in call.value.names]
        return Node("variadic", replace(call.value, names=names), call.children)

    node = _nodes.replace(expr._node, "selector", lambda _: _nodes.column(name))
    node = _nodes.replace(node, "variadic", name_arguments)
    return Expr(node, expr._name and expr._name.replace(NAME_PLACEHOLDER, name), expr._order)


def items_of(exprs: Iterable[Expr], columns: Columns) -> list[SelectItem]:
    return [
        (expr._node, "literal" if expr._name is None else expr._name)
        for expr in expand_selectors(exprs, columns)
    ]


def column_items(names: Iterable[str]) -> list[SelectItem]:
    return [(_nodes.column(name), name) for name in names]


def names_of(items: Iterable[SelectItem]) -> list[str]:
    return [name for _, name in items]


def check_unique_names(names: Sequence[str], advice: str = "give one another name with alias") -> None:
    if not names:
        raise BinderError("A DataFrame needs at least one column")
    seen = set()
    for name in names:
        if fold_case(name) in seen:
            raise BinderError(f"Two columns would be named {name!r}: {advice}")
        seen.add(fold_case(name))
