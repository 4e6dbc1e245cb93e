"""The verbs that join two DataFrames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Self

from thresher import _nodes
from thresher._arguments import fold_case, one_of
from thresher._engine import Expression, Select
from thresher._expr import Expr, IntoColumns, into_columns
from thresher._nodes import Node, syntax_of
from thresher._selection import check_distinct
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
        output = _Output(self, other, keys.shared, suffixes or ("", suffix))
        terms = [
            (left.eq_missing(right) if nulls_equal else left == right)._node for left, right in keys.pairs
        ]
        if where is not None:
            terms.append(_nodes.replace(where._node, "column", output.column_behind))
        return self._join(other, kind, terms, output)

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
        output = _Output(self, other, near.shared | equal.shared, ("", suffix))
        return self._join(other, one_of("how", how, ["left", "inner"]), terms, output, is_asof=True)

    def _join(
        self, other: Steps, kind: str, terms: list[Node], output: _Output, *, is_asof: bool = False
    ) -> Self:
        pairs = self._source("left").join(
            other._source("right"), kind, [syntax_of(term) for term in terms], is_asof
        )
        return self._step(Select.make([(star, "") for star in output.stars(kind)], pairs), [other], terms)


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


class _Output:
    """The columns of a join's result."""

    def __init__(self, left: Steps, right: Steps, shared: set[bytes], suffixes: Sequence[str]) -> None:
        if not isinstance(right, Steps):
            raise TypeError(f"Cannot join a {type(right).__name__}: make it a DataFrame with from_arrow")
        sides = {"left": left._folded_names, "right": right._folded_names}
        clashing = (sides["left"].keys() & sides["right"].keys()) - shared
        self._shared = [name for key, name in sides["left"].items() if key in shared]
        #: For each side, the name in the result of each column that is not shared.
        self._names = {
            side: {
                name: name + suffix if key in clashing else name
                for key, name in names.items()
                if key not in shared
            }
            for (side, names), suffix in zip(sides.items(), suffixes, strict=True)
        }

    def column_behind(self, node: Node) -> Node:
        """The column of one side that has this one's name in the result."""
        wanted = fold_case(node.value[1])
        for side, names in self._names.items():
            for name, new_name in names.items():
                if fold_case(new_name) == wanted:
                    return _nodes.column(name, side)
        return _nodes.column(node.value[1], "left") if wanted in map(fold_case, self._shared) else node

    def stars(self, kind: str) -> list[Expression]:
        """A star for each side is checked much sooner than a list of the columns."""
        if kind in ("semi", "anti"):
            return [Expression.star()]
        left, right = (
            [pair for pair in names.items() if pair[0] != pair[1]] for names in self._names.values()
        )
        check_distinct(
            [*self._shared, *self._names["left"].values(), *self._names["right"].values()],
            "choose another suffix",
        )
        sources = {"right": ["right"], "full": ["left", "right"]}.get(kind)
        keys = (
            [
                (name, Expression.call("coalesce", [Expression.column(side, name) for side in sources]))
                for name in self._shared
            ]
            if sources
            else []
        )
        return [
            Expression.star("left", replaced=keys, renamed=left),
            Expression.star("right", excluded=self._shared, renamed=right),
        ]
