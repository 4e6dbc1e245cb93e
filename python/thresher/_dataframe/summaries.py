"""The verbs that aggregate, and those that turn rows into columns and back."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, Self

from thresher import (
    _reshaping,
    _verbs,
    selectors,
)
from thresher._arguments import Names, one_of
from thresher._dataframe.combining import CombiningVerbs
from thresher._dataframe.groups import GroupBy
from thresher._expr import Expr, IntoColumns, col, into_columns, lit, named_column
from thresher._expr.aggregates import Interpolation
from thresher._spans import Closed, IntoSpan, Span
from thresher._time_groups import RepeatedWindows, TrailingWindows
from thresher._types import NUMERIC_TYPES

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = (*NUMERIC_TYPES, "BOOLEAN")
_QUANTITIES = (*_NUMBERS, "DATE", "TIMESTAMP", "DURATION")


class SummaryVerbs(CombiningVerbs):
    """The verbs of `DataFrame` for groups and totals. A total is NULL for a column whose type has none."""

    def group_by(self, *keys: IntoColumns, maintain_order: bool = False, **named: object) -> GroupBy[Self]:
        """The rows in groups of equal keys, for `agg`. NULL is a key like any other.

        With `maintain_order`, the groups are in the order of their first rows.
        """
        if not isinstance(maintain_order, bool):
            raise TypeError(
                'maintain_order is True or False. For a key of that name, use alias("maintain_order")'
            )
        return GroupBy(self, _verbs.group_keys(self._query, into_columns(*keys, **named)), maintain_order)

    groupby = group_by

    def group_by_dynamic(
        self,
        index_column: str,
        *,
        every: IntoSpan,
        period: IntoSpan | None = None,
        offset: IntoSpan | None = None,
        include_boundaries: bool = False,
        closed: Closed = "left",
        label: Literal["left", "right", "datapoint"] = "left",
        group_by: IntoColumns | None = None,
        start_by: str = "window",
    ) -> GroupBy[Self]:
        """The rows in windows that repeat along a column of times or integers, which need not be sorted.

        Args:
            every: From one window's start to the next: a `timedelta`, or text such as "1h", "1mo" or "3i".
            period: The length of a window; by default `every`. A row is in each window that holds it.
            offset: Moves the starts, which by default are those of `dt.truncate`.
            include_boundaries: Whether the result has the columns `_lower_boundary` and `_upper_boundary`.
            closed: The ends that belong to a window.
            label: What the result has in the index column: an end of the window, or its first value.
            group_by: Keys that each have windows of their own.
            start_by: For windows that start weekly, the name of a day, such as "sunday".
        """
        shift = Span.of(every) * 0 if offset is None else Span.of(offset)
        if one_of("start_by", start_by, ["window", *_WEEKDAYS]) != "window" and str(every).endswith("w"):
            shift += Span(days=_WEEKDAYS.index(start_by))
        windows = RepeatedWindows(index_column, every, period, shift, closed, label, include_boundaries)
        return GroupBy(self, _verbs.group_keys(self._query, into_columns(group_by)), windows=windows)

    def rolling(
        self,
        index_column: str,
        *,
        period: IntoSpan,
        offset: IntoSpan | None = None,
        closed: Closed = "right",
        group_by: IntoColumns | None = None,
    ) -> GroupBy[Self]:
        """A group for each row: the rows of the same keys in a window, as `Expr.rolling` has it."""
        windows = TrailingWindows(index_column, period, offset, closed)
        return GroupBy(self, _verbs.group_keys(self._query, into_columns(group_by)), windows=windows)

    def agg(self, *aggregates: IntoColumns, **named: object) -> Self:
        """One row, of aggregates over all rows."""
        return self.group_by().agg(*aggregates, **named)

    def sum(self) -> Self:
        """One row, of the sum of each column."""
        return self._summary(lambda values: values.sum(), (*_NUMBERS, "DURATION"))

    def mean(self) -> Self:
        """One row, of the mean of each column."""
        return self._summary(lambda values: values.mean(), _QUANTITIES)

    def median(self) -> Self:
        """One row, of the median of each column."""
        return self._summary(lambda values: values.median(), _QUANTITIES)

    def std(self, ddof: int = 1) -> Self:
        """One row, of the standard deviation of each column."""
        return self._summary(lambda values: values.std(ddof), _NUMBERS)

    def var(self, ddof: int = 1) -> Self:
        """One row, of the variance of each column."""
        return self._summary(lambda values: values.var(ddof), _NUMBERS)

    def quantile(self, quantile: float, interpolation: Interpolation = "linear") -> Self:
        """One row, of a quantile of each column."""
        return self._summary(lambda values: values.quantile(quantile, interpolation), NUMERIC_TYPES)

    def min(self) -> Self:
        """One row, of the least value of each column."""
        return self.agg(col("*").min())

    def max(self) -> Self:
        """One row, of the greatest value of each column."""
        return self.agg(col("*").max())

    def count(self) -> Self:
        """One row, of the number of values of each column."""
        return self.agg(col("*").count())

    def null_count(self) -> Self:
        """One row, of the number of NULLs of each column."""
        return self.agg(col("*").null_count())

    def _summary(self, aggregate: Callable[[Expr], Expr], kinds: tuple[str, ...]) -> Self:
        suited = set(self._names(selectors._of_types(*kinds)))
        columns = map(named_column, self._query.input_names())
        return self.agg(
            [
                aggregate(each) if each._name in suited else each.filter(lit(False)).any_value()
                for each in columns
            ]
        )

    def describe(self) -> Self:
        """A row for each of the count, NULLs, mean, deviation, extremes and quartiles of every column.

        A column of numbers or booleans gives DOUBLEs, and any other text.
        """
        return self._with_query(_reshaping.describe(self._query))

    def pivot(
        self,
        on: str,
        *,
        index: Names | Expr | None = None,
        values: Names | Expr | None = None,
        aggregate_function: str | None = None,
        sort_columns: bool = True,
    ) -> Self:
        """A column for each value of `on`, in their order. It runs a query for those at once.

        Args:
            index: The columns that make a row; by default all that are not otherwise named.
            values: The columns that fill the cells; by default all that are not otherwise named.
            aggregate_function: What a cell makes of its rows: "sum", "mean", "min", "max", "median", "first",
                "last", "count" or "len". Without one, a cell that has two rows raises an error.
            sort_columns: Has no effect.
        """
        return self._with_query(
            _reshaping.pivot(
                self._query, on, self._names_if_any(index), self._names_if_any(values), aggregate_function
            )
        )

    def unpivot(
        self,
        on: Names | Expr | None = None,
        *,
        index: Names | Expr | None = None,
        variable_name: str = "variable",
        value_name: str = "value",
    ) -> Self:
        """A row for each of the columns `on`, by default all but `index`, with its name and its value.

        The `index` columns are repeated, and the others dropped. NULL values are kept.
        """
        return self._with_query(
            _reshaping.unpivot(
                self._query, self._names_if_any(on), self._names_if_any(index), variable_name, value_name
            )
        )

    def _names_if_any(self, columns: Names | Expr | None) -> list[str] | None:
        return None if columns is None else self._names(columns)
