"""The groups that `group_by`, `group_by_dynamic` and `rolling` give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from thresher import (
    _functions,
    _nodes,
    _verbs,
)
from thresher._arguments import columns_except, flattened
from thresher._dataframe.rows import RowVerbs
from thresher._expr import Expr, IntoColumns, col, into_columns, row_sets
from thresher._expr.aggregates import Interpolation
from thresher._left_out import Explains
from thresher._query import SelectItem
from thresher._select_list import column_items, names_of
from thresher._time_groups import RepeatedWindows, TrailingWindows
from thresher.errors import NotSupportedError

F = TypeVar("F", bound=RowVerbs)


class GroupBy(Explains, Generic[F]):
    """The rows of a DataFrame in groups. Its methods give a row for each group, unless they say otherwise."""

    _owner = "GroupBy"

    def __init__(
        self,
        frame: F,
        keys: list[SelectItem],
        keeps_order: bool = False,
        windows: RepeatedWindows | TrailingWindows | None = None,
        conditions: Sequence[Expr] = (),
    ) -> None:
        self._frame = frame
        self._keys = keys
        self._keeps_order = keeps_order
        self._windows = windows
        self._conditions = conditions

    def having(self, *predicates: Expr) -> GroupBy[F]:
        """Just the groups whose aggregates meet all conditions."""
        return GroupBy(
            self._frame,
            self._keys,
            self._keeps_order,
            self._windows,
            [*self._conditions, *flattened(*predicates)],
        )

    def agg(self, *aggregates: IntoColumns, **named: object) -> F:
        """The keys, and the aggregates. An expression that is not an aggregate gives a list of its values."""
        exprs = into_columns(*aggregates, **named)
        if self._conditions:
            exprs.append(_functions.all_of(tuple(self._conditions), {}).alias("thresher having"))
        if self._windows is None:
            query = _verbs.aggregate_groups(self._frame._query, self._keys, exprs, self._keeps_order)
        else:
            query = self._windows.aggregate(self._frame._query, self._keys, exprs)
        groups = self._frame._with_query(query)
        return groups.filter(col("thresher having")).drop("thresher having") if self._conditions else groups

    def len(self, name: str = "len") -> F:
        """The number of rows."""
        return self.agg(_functions.len().alias(name))

    def count(self) -> F:
        """The number of rows, as a column named "count"."""
        return self.len("count")

    def sum(self, *columns: IntoColumns) -> F:
        """The sum of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.sum, columns)

    def mean(self, *columns: IntoColumns) -> F:
        """The mean of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.mean, columns)

    def min(self, *columns: IntoColumns) -> F:
        """The least value of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.min, columns)

    def max(self, *columns: IntoColumns) -> F:
        """The greatest value of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.max, columns)

    def median(self, *columns: IntoColumns) -> F:
        """The median of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.median, columns)

    def n_unique(self, *columns: IntoColumns) -> F:
        """The number of different values of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.n_unique, columns)

    def first(self, *columns: IntoColumns) -> F:
        """The first value of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.first, columns)

    def last(self, *columns: IntoColumns) -> F:
        """The last value of these columns, or of all but the keys."""
        return self._aggregate_each(Expr.last, columns)

    def quantile(self, quantile: float, interpolation: Interpolation = "linear") -> F:
        """A quantile of all columns but the keys."""
        return self.agg(col("*").quantile(quantile, interpolation))

    def all(self) -> F:
        """A list of the values of all columns but the keys."""
        return self.agg("*")

    def head(self, n: int = 5) -> F:
        """The first `n` rows of each group, with the keys as their first columns."""
        return self._rows(lambda values: values.head(n))

    def tail(self, n: int = 5) -> F:
        """As `head`, but the last rows."""
        return self._rows(lambda values: values.tail(n))

    def _rows(self, choose: Callable[[Expr], Expr]) -> F:
        if self._windows is not None or self._conditions:
            raise NotSupportedError("Not supported: head and tail after having, or of windows. Use agg")
        keys = [Expr(node, name) for node, name in self._keys]
        frame = self._frame.with_columns(keys)
        names = [*names_of(self._keys), *columns_except(frame._query.input_names(), names_of(self._keys))]
        chosen = choose(Expr(_nodes.column(names[0]), None)).over(
            names[: len(keys)], mapping_strategy="explode"
        )
        rows = row_sets.split(chosen._node)[1]
        return frame.select([Expr(rows.holding(node), name) for node, name in column_items(names)])

    def _aggregate_each(self, aggregate: Callable[[Expr], Expr], columns: Sequence[IntoColumns]) -> F:
        return self.agg([aggregate(column) for column in into_columns(*columns or "*")])
