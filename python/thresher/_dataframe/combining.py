"""The verbs that take another frame."""

from __future__ import annotations

from typing import Literal, Self, get_args

from thresher import (
    _functions,
    _joins,
    _verbs,
)
from thresher._arguments import one_of
from thresher._dataframe.base import Base
from thresher._dataframe.rows import RowVerbs
from thresher._expr import Expr, IntoColumns
from thresher._joins import JoinKeys, JoinType
from thresher._query import Query
from thresher._spans import IntoSpan

ConcatMethod = Literal["vertical", "vertical_relaxed", "diagonal", "diagonal_relaxed", "horizontal"]


class CombiningVerbs(RowVerbs):
    """The verbs of `DataFrame` for joins and concatenation."""

    def concat(self, *others: Base, how: ConcatMethod = "vertical") -> Self:
        """Its rows and then those of the others, with columns matched by name, in types that hold both.

        All must have the same names, unless `how` is "diagonal", which fills in NULL for a missing column.
        "horizontal" puts the frames side by side instead, and fills up the shorter ones.
        """
        for other in others:
            if not isinstance(other, Base):
                raise TypeError(f"concat takes DataFrames, not a {type(other).__name__}")
        if one_of("how", how, get_args(ConcatMethod)) != "horizontal":
            return self._with_query(
                _verbs.concat(self._query, [other._query for other in others], how.removesuffix("_relaxed"))
            )
        whole = self.with_row_index("thresher place")
        for other in others:
            whole = whole.join(
                self._of_query(other._query).with_row_index("thresher place"),
                "thresher place",
                "full",
                suffix="",
            )
        return whole.sort("thresher place").drop("thresher place")

    def vstack(self, other: Base) -> Self:
        """Short for `concat`."""
        return self.concat(other)

    def hstack(self, columns: Base) -> Self:
        """Short for a horizontal `concat`."""
        return self.concat(columns, how="horizontal")

    def join(
        self,
        other: Base,
        on: IntoColumns | None = None,
        how: JoinType = "inner",
        *,
        left_on: IntoColumns | None = None,
        right_on: IntoColumns | None = None,
        where: Expr | None = None,
        suffix: str = "_right",
        suffixes: tuple[str, str] | None = None,
        nulls_equal: bool = False,
        validate: Literal["m:m", "m:1", "1:m", "1:1"] = "m:m",
        coalesce: bool | None = None,
        maintain_order: Literal["none", "left", "right", "left_right", "right_left"] | None = None,
    ) -> Self:
        """Pair its rows with those of `other` that have equal keys.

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
            validate: On a side that has a 1, a key that occurs twice is an error when the join runs.
            coalesce: Whether each pair of keys is one column of the result, however they are given.
            maintain_order: The sides whose order the result has. By default it has none.
        """
        keys = JoinKeys(on, left_on, right_on, "on")
        left, right = self._query, _join_input(other)
        if one_of("validate", validate, ["m:m", "m:1", "1:m", "1:1"]).startswith("1"):
            left = _joins.with_unique_keys(left, keys.left, nulls_equal, "left")
        if validate.endswith("1"):
            right = _joins.with_unique_keys(right, keys.right, nulls_equal, "right")

        def joined(left: Query, right: Query) -> Query:
            return _joins.join(
                left,
                right,
                keys,
                how=how,
                where=where,
                suffixes=suffixes or ("", suffix),
                nulls_equal=nulls_equal,
                coalesce=coalesce,
            )

        order = one_of(
            "maintain_order", maintain_order or "none", ["none", "left", "right", "left_right", "right_left"]
        )
        return self._with_query(
            joined(left, right)
            if order == "none"
            else _joins.in_order_of(order.split("_"), left, right, joined)
        )

    def join_where(
        self, other: Base, *predicates: Expr, how: JoinType = "inner", suffix: str = "_right"
    ) -> Self:
        """The pairs of rows that meet all the conditions, which name columns as the result does."""
        return self.join(other, how=how, where=_functions.all_of(predicates, {}), suffix=suffix)

    def join_asof(
        self,
        other: Base,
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
        tolerance: IntoSpan | float | None = None,
        check_sortedness: bool = True,
    ) -> Self:
        """Pair each row with the nearest row of `other`. Neither need be sorted, and the result has no order.

        Args:
            on: What is to be near, such as a time; or `left_on` and `right_on`.
            by: Keys that must be equal; or `by_left` and `by_right`.
            strategy: Whether the right value is the last one before the left, or the first one after it.
            allow_exact_matches: Whether an equal value counts.
            how: Whether a row without a match is kept.
            tolerance: The farthest that a match may be, as a number, a `timedelta` or text such as "1h30m".
            check_sortedness: Has no effect, since any order will do.
        """
        joined = _joins.join_asof(
            self._query,
            _join_input(other),
            JoinKeys(on, left_on, right_on, "on"),
            JoinKeys(by, by_left, by_right, "by"),
            strategy=strategy,
            allow_exact_matches=allow_exact_matches,
            how=how,
            suffix=suffix,
            tolerance=tolerance,
        )
        return self._with_query(joined)


def _join_input(other: object) -> Query:
    if not isinstance(other, Base):
        raise TypeError(f"Cannot join a {type(other).__name__}: make it a DataFrame with from_arrow")
    return other._query
