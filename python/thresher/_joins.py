"""Builds the queries of `join` and `join_asof`. The methods of `DataFrame` document the arguments."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from thresher import _nodes
from thresher._arguments import fold_case, one_of
from thresher._engine import Expression, Select
from thresher._expr import Expr, IntoColumns, into_columns, named_column
from thresher._functions import call, when
from thresher._functions import len as count_rows
from thresher._nodes import Node, syntax_of
from thresher._query import ALL_COLUMNS, Query, derive
from thresher._select_list import check_unique_names, column_items
from thresher._spans import Span
from thresher._windows import ROW_NUMBER, aggregate, project
from thresher.errors import InvalidInputError

JoinType = Literal["inner", "left", "right", "full", "outer", "semi", "anti", "cross"]


def join(
    query: Query,
    other: Query,
    keys: JoinKeys,
    *,
    how: str,
    where: Expr | None,
    suffixes: tuple[str, str],
    nulls_equal: bool,
    coalesce: bool | None = None,
) -> Query:
    one_of("how", how, ["inner", "left", "right", "full", "outer", "semi", "anti", "cross"])
    if how == "cross" and keys.pairs:
        raise InvalidInputError("A cross join takes no keys")
    if how != "cross" and not keys.pairs and where is None:
        raise InvalidInputError('A join needs on, or left_on and right_on, or where, or how="cross"')
    kind = {"outer": "full", "cross": "inner"}.get(how, how)
    merged = {} if coalesce is False else keys.columns if coalesce else keys.shared
    output = _Output(query, other, merged, suffixes)
    terms = [(left.eq_missing(right) if nulls_equal else left == right)._node for left, right in keys.pairs]
    if where is not None:
        terms.append(_nodes.replace(where._node, "column", output.input_column))
    return _join(query, other, kind, terms, output)


def join_asof(
    query: Query,
    other: Query,
    near: JoinKeys,
    equal: JoinKeys,
    *,
    strategy: str,
    allow_exact_matches: bool,
    how: str,
    suffix: str,
    tolerance: object = None,
) -> Query:
    if len(near.pairs) != 1:
        raise InvalidInputError("join_asof needs one column for on, or for left_on and right_on")
    symbol = ">" if one_of("strategy", strategy, ["backward", "forward"]) == "backward" else "<"
    left, right = near.pairs[0]
    terms = [left._compare(symbol + ("=" if allow_exact_matches else ""), right)._node]
    terms += [(left == right)._node for left, right in equal.pairs]
    output = _Output(query, other, near.shared | equal.shared, ("", suffix))
    one_of("how", how, ["left", "inner"])
    if tolerance is None:
        return _join(query, other, how, terms, output, is_asof=True)
    if isinstance(tolerance, str):
        tolerance = _fixed_length(tolerance)
    is_near = (left - right if strategy == "backward" else right - left) <= tolerance
    return _join(query, other, how, terms, output, is_asof=True, right_only_if=is_near)


def _fixed_length(text: str) -> datetime.timedelta | int:
    span = Span.of(text)
    if span.months:
        raise InvalidInputError(
            f"A tolerance has a fixed length, so it cannot count months, as {text!r} does"
        )
    return span.ticks if span.is_index else datetime.timedelta(span.days, microseconds=span.ticks)


def with_unique_keys(query: Query, keys: Sequence[Expr], nulls_equal: bool, side: str) -> Query:
    """The same rows, or an error when it runs if two have one key."""
    items = [(key._node, f"key {place}") for place, key in enumerate(keys)]
    is_repeated = named_column("rows") > 1
    if not nulls_equal:
        is_repeated = is_repeated.and_(*(named_column(name).is_not_null() for _, name in items))
    groups = aggregate(query, items, [(count_rows()._node, "rows")])
    problem = call("error", f"The join's validation failed: the {side} side has a key more than once")
    verdict = aggregate(groups, [], [(when(is_repeated.any()).then(problem).otherwise(True)._node, "valid")])
    return project(query, where=Node("subquery", verdict))


def in_order_of(
    sides: Sequence[str], query: Query, other: Query, joining: Callable[[Query, Query], Query]
) -> Query:
    """What `joining` gives, in the order of the rows of the first of the `sides`, and then of the second."""
    inputs = {"left": query, "right": other}
    for side in sides:
        inputs[side] = inputs[side].select([ALL_COLUMNS, (ROW_NUMBER, f"thresher {side} row")])
    joined = joining(*inputs.values())
    hidden = [name for side in sides if (name := f"thresher {side} row") in joined.input_names()]
    names = [name for name in joined.input_names() if name not in hidden]
    return joined.select(
        column_items(names), order=[_nodes.sort_key(_nodes.column(name), False, False) for name in hidden]
    )


def _join(
    left: Query,
    right: Query,
    kind: str,
    terms: list[Node],
    output: _Output,
    *,
    is_asof: bool = False,
    right_only_if: Expr | None = None,
) -> Query:
    """A pair that fails `right_only_if` counts as a left row without a match."""
    source = left.as_source("left").join(
        right.as_source("right"), kind, [syntax_of(term) for term in terms], is_asof
    )
    items = [(star, "") for star in output.stars(kind)]
    where = None
    if right_only_if is not None and kind == "left":
        items[1:] = output.right_columns_if(right_only_if)
    elif right_only_if is not None:
        where = syntax_of(right_only_if._node)
    return derive(Select.make(items, source, where), [left, right], terms)


class JoinKeys:
    """The pairs of left and right keys, given for both sides at once or for each side."""

    def __init__(
        self, both: IntoColumns | None, left: IntoColumns | None, right: IntoColumns | None, argument: str
    ) -> None:
        if both is not None and (left is not None or right is not None):
            raise InvalidInputError(f"Give {argument} for both sides or for each, but not in both ways")
        left_keys, right_keys = into_columns(both, left), into_columns(both, right)
        if len(left_keys) != len(right_keys):
            raise InvalidInputError(
                f"The left side has {len(left_keys)} keys, but the right has {len(right_keys)}"
            )
        self.pairs = [
            (_qualified(a, "left"), _qualified(b, "right"))
            for a, b in zip(left_keys, right_keys, strict=True)
        ]
        self.left, self.right = left_keys, right_keys
        #: For each pair of plain columns, the right one's name by the left one's case-folded name.
        self.columns = {
            fold_case(a._node.value[1]): b._node.value[1]
            for a, b in zip(left_keys, right_keys, strict=True)
            if a._node.kind == b._node.kind == "column"
        }
        #: Those that are given for both sides at once, and that the result by default has once.
        self.shared = {} if both is None else self.columns


def _qualified(key: Expr, side: str) -> Expr:
    return Expr(
        _nodes.replace(key._node, "column", lambda node: _nodes.column(node.value[1], side)), key._name
    )


class _Output:
    """The columns of a join's result."""

    def __init__(
        self, left: Query, right: Query, shared: Mapping[bytes, str], suffixes: Sequence[str]
    ) -> None:
        sides = {"left": left.folded_names, "right": right.folded_names}
        #: The right key that each of these left columns is merged with.
        self._shared = {name: shared[key] for key, name in sides["left"].items() if key in shared}
        merged = {"left": set(shared), "right": set(map(fold_case, shared.values()))}
        clashing = sides["left"].keys() & (sides["right"].keys() - merged["right"])
        #: For each side, the name in the result of each column that is not shared.
        self._names = {
            side: {
                name: name + suffix if key in clashing else name
                for key, name in names.items()
                if key not in merged[side]
            }
            for (side, names), suffix in zip(sides.items(), suffixes, strict=True)
        }

    def right_columns_if(self, condition: Expr) -> list[tuple[Expression, str]]:
        return [
            (syntax_of(when(condition).then(Expr(_nodes.column(name, "right"), None))._node), new_name)
            for name, new_name in self._names["right"].items()
        ]

    def input_column(self, node: Node) -> Node:
        """Resolves a column, named as in the join's result, to the column of the left or right input."""
        wanted = fold_case(node.value[1])
        for side, names in self._names.items():
            for name, new_name in names.items():
                if fold_case(new_name) == wanted:
                    return _nodes.column(name, side)
        return _nodes.column(node.value[1], "left") if wanted in map(fold_case, self._shared) else node

    def stars(self, kind: str) -> list[Expression]:
        """The select list, as a star for each side, which binds much faster than a list of the columns."""
        if kind in ("semi", "anti"):
            return [Expression.star()]
        left, right = (
            [pair for pair in names.items() if pair[0] != pair[1]] for names in self._names.values()
        )
        check_unique_names(
            [*self._shared, *self._names["left"].values(), *self._names["right"].values()],
            "choose another suffix",
        )
        first_source = {"right": 1, "full": 0}.get(kind)
        keys = [
            (
                name,
                Expression.call(
                    "coalesce",
                    [Expression.column("left", name), Expression.column("right", partner)][first_source:],
                ),
            )
            for name, partner in self._shared.items()
            if first_source is not None
        ]
        return [
            Expression.star("left", replaced=keys, renamed=left),
            Expression.star("right", excluded=list(dict.fromkeys(self._shared.values())), renamed=right),
        ]
