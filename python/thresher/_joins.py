"""The verbs that join two DataFrames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Self

from thresher import _nodes
from thresher._arguments import fold_case, one_of
from thresher._engine import Select
from thresher._expr import Expr, IntoColumns, into_columns
from thresher._functions import call
from thresher._nodes import Node, syntax_of
from thresher._selection import Item, check_distinct
from thresher._steps import Steps
from thresher.errors import InvalidInputError

JoinType = Literal["inner", "left", "right", "full", "outer", "semi", "anti", "cross"]


class Joins(Steps):
    def join(
        self,
        other: Steps,
        on: IntoColumns | None = None,
        how: JoinType = "inner",
        *,
        left_on: IntoColumns | None = None,
        right_on: IntoColumns | None = None,
        where: Expr | None = None,
        suffix: str = "_right",
        suffixes: tuple[str, str] | None = None,
        nulls_equal: bool = False,
    ) -> Self:
        """Pair its rows with those of `other` that have equal keys. The result has no order.

        Args:
            on: The keys, if both sides name them alike. Each is in the result once, with either side's value.
            how: Which rows without a match are kept: none for "inner", or those of "left", "right" or "full"
                ("outer"). "semi" and "anti" give the left rows that have a match, or have none, and "cross"
                gives every pair.
            left_on: The keys, with `right_on`, if their names differ. Both stay in the result.
            where: What a pair must also meet to match. It names columns as the result of an inner join does.
            suffix: Is added to the name of a right column that the left has too.
            suffixes: The same for both sides.
            nulls_equal: Whether a NULL key matches a NULL key.
        """
        one_of("how", how, ["inner", "left", "right", "full", "outer", "semi", "anti", "cross"])
        keys = _Keys(on, left_on, right_on, "on")
        if how == "cross" and keys.pairs:
            raise InvalidInputError("A cross join takes no keys")
        if how != "cross" and not keys.pairs and where is None:
            raise InvalidInputError('A join needs on, or left_on and right_on, or where, or how="cross"')
        kind = {"outer": "full", "cross": "inner"}.get(how, how)
        suffixes = suffixes or ("", suffix)
        terms = [
            (left.eq_missing(right) if nulls_equal else left == right)._node for left, right in keys.pairs
        ]
        if where is not None:
            columns = _columns(self, other, "inner", keys.shared, suffixes)
            named = {fold_case(name): node for node, name in columns}
            terms.append(
                _nodes.replace(where._node, "column", lambda node: named.get(fold_case(node.value[1]), node))
            )
        return self._join(other, kind, terms, _columns(self, other, kind, keys.shared, suffixes))

    def join_asof(
        self,
        other: Steps,
        on: str | Expr | None = None,
        *,
        left_on: str | Expr | None = None,
        right_on: str | Expr | None = None,
        by: IntoColumns | None = None,
        by_left: IntoColumns | None = None,
        by_right: IntoColumns | None = None,
        strategy: Literal["backward", "forward"] = "backward",
        allow_exact_matches: bool = True,
        how: Literal["left", "inner"] = "left",
        suffix: str = "_right",
    ) -> Self:
        """Pair each row with the nearest row of `other`. Neither need be sorted, and the result has no order.

        Args:
            on: What is to be near, such as a time; or `left_on` and `right_on`.
            by: Keys that must be equal; or `by_left` and `by_right`.
            strategy: Whether the right value is the last one before the left, or the first one after it.
            allow_exact_matches: Whether an equal value counts.
            how: Whether a row without a match is kept.
        """
        near, equal = _Keys(on, left_on, right_on, "on"), _Keys(by, by_left, by_right, "by")
        if len(near.pairs) != 1:
            raise InvalidInputError("join_asof needs one column for on, or for left_on and right_on")
        symbol = ">" if one_of("strategy", strategy, ["backward", "forward"]) == "backward" else "<"
        left, right = near.pairs[0]
        terms = [left._compare(symbol + ("=" if allow_exact_matches else ""), right)._node]
        terms += [(left == right)._node for left, right in equal.pairs]
        columns = _columns(self, other, "left", near.shared | equal.shared, ("", suffix))
        return self._join(other, one_of("how", how, ["left", "inner"]), terms, columns, is_asof=True)

    def _join(
        self, other: Steps, kind: str, terms: list[Node], items: list[Item], *, is_asof: bool = False
    ) -> Self:
        check_distinct(items, "choose another suffix")
        pairs = self._source("left").join(
            other._source("right"), kind, [syntax_of(term) for term in terms], is_asof
        )
        return self._step(
            Select.make([(syntax_of(node), name) for node, name in items], pairs), [other], terms
        )


class _Keys:
    def __init__(
        self, both: IntoColumns | None, left: IntoColumns | None, right: IntoColumns | None, word: str
    ) -> None:
        if both is not None and (left is not None or right is not None):
            raise InvalidInputError(f"Give {word} for both sides or for each, but not in both ways")
        left_keys, right_keys = into_columns(both, left), into_columns(both, right)
        if len(left_keys) != len(right_keys):
            raise InvalidInputError(
                f"The left side has {len(left_keys)} keys, but the right has {len(right_keys)}"
            )
        self.pairs = [
            (_of_side(a, "left"), _of_side(b, "right")) for a, b in zip(left_keys, right_keys, strict=True)
        ]
        #: The names of the columns that the result has once.
        self.shared = {
            fold_case(key._node.value[1]) for key in into_columns(both) if key._node.kind == "column"
        }


def _of_side(key: Expr, side: str) -> Expr:
    return Expr(
        _nodes.replace(key._node, "column", lambda node: _nodes.column(node.value[1], side)), key._name
    )


def _columns(left: Steps, right: Steps, kind: str, shared: set[bytes], suffixes: Sequence[str]) -> list[Item]:
    if not isinstance(right, Steps):
        raise TypeError(f"Cannot join a {type(right).__name__}: make it a DataFrame with from_arrow")
    left_names = left._names()
    right_names = (
        [] if kind in ("semi", "anti") else [name for name in right._names() if fold_case(name) not in shared]
    )
    clashing = set(map(fold_case, left_names)) & set(map(fold_case, right_names))

    def item(name: str, side: str, suffix: str) -> Item:
        node = _nodes.column(name, side)
        if fold_case(name) in shared and kind in ("right", "full"):
            twin = Expr(_nodes.column(name, "right"), name)
            node = (twin if kind == "right" else call("coalesce", Expr(node, name), twin))._node
        return node, name + (suffix if fold_case(name) in clashing else "")

    return [item(name, "left", suffixes[0]) for name in left_names] + [
        item(name, "right", suffixes[1]) for name in right_names
    ]
