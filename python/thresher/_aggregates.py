"""The methods of an expression that read many rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from thresher._nodes import Aggregate

if TYPE_CHECKING:
    from thresher._expr import Expr


class Aggregates(ABC):
    """Each gives one value for a group. Outside of `agg` the group is the whole frame, or what `over` says.

    They leave out NULLs unless they say otherwise. Of no values the counts are 0, and the others NULL.
    """

    @abstractmethod
    def _aggregate(self, function: Aggregate, *arguments: object, of_rows: bool = False) -> Expr:
        """Its first argument is the expression itself, unless it is `of_rows`."""

    def sum(self) -> Expr:
        """The sum."""
        return self._aggregate(Aggregate("sum"))

    def product(self) -> Expr:
        """The product."""
        return self._aggregate(Aggregate("product"))

    def mean(self) -> Expr:
        """The arithmetic mean."""
        return self._aggregate(Aggregate("avg"))

    def min(self) -> Expr:
        """The least value."""
        return self._aggregate(Aggregate("min"))

    def max(self) -> Expr:
        """The greatest value."""
        return self._aggregate(Aggregate("max"))

    def median(self) -> Expr:
        """The middle value."""
        return self._aggregate(Aggregate("median"))

    def quantile(self, quantile: float) -> Expr:
        """The value that a share of the others, from 0 to 1, is below. It is interpolated linearly."""
        return self._aggregate(Aggregate("quantile_cont"), quantile)

    def mode(self) -> Expr:
        """The most frequent value."""
        return self._aggregate(Aggregate("mode"))

    def std(self) -> Expr:
        """The sample's standard deviation."""
        return self._aggregate(Aggregate("stddev_samp"))

    def var(self) -> Expr:
        """The sample's variance."""
        return self._aggregate(Aggregate("var_samp"))

    def any(self) -> Expr:
        """Whether any value is true."""
        return self._aggregate(Aggregate("bool_or"))

    def all(self) -> Expr:
        """Whether all values are true."""
        return self._aggregate(Aggregate("bool_and"))

    def len(self) -> Expr:
        """The number of rows, with those that are NULL."""
        return self._aggregate(Aggregate("count_star"), of_rows=True)

    def count(self) -> Expr:
        """The number of values."""
        return self._aggregate(Aggregate("count"))

    def null_count(self) -> Expr:
        """The number of NULLs."""
        return self.len() - self.count()

    def count_distinct(self) -> Expr:
        """The number of different values."""
        return self._aggregate(Aggregate("count", distinct=True))

    def n_unique(self) -> Expr:
        """The number of different values, of which NULL is one."""
        return self.count_distinct() + (self.null_count() > 0).cast(int)

    def approx_n_unique(self) -> Expr:
        """An estimate of `count_distinct`, in little memory."""
        return self._aggregate(Aggregate("approx_count_distinct"))

    def any_value(self) -> Expr:
        """One of the values."""
        return self._aggregate(Aggregate("any_value"))

    def first(self) -> Expr:
        """The value in the first row, even if it is NULL."""
        return self._aggregate(Aggregate("first", needs_order=True))

    def last(self) -> Expr:
        """The value in the last row, even if it is NULL."""
        return self._aggregate(Aggregate("last", needs_order=True))

    def implode(self) -> Expr:
        """A list of the values, NULLs too, in the order of their rows."""
        return self._aggregate(Aggregate("list", needs_order=True))

    avg = mean
