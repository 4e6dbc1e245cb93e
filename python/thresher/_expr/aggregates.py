"""The aggregates."""

from __future__ import annotations

import math
from typing import Literal, Self, TypeAlias, get_args

from thresher._arguments import one_of
from thresher._expr import row_sets
from thresher._expr.values import Values
from thresher._nodes import Aggregate

#: What a quantile that lies between two values gives.
Interpolation: TypeAlias = Literal["linear", "lower", "higher", "midpoint", "nearest"]


class Aggregates(Values):
    """The aggregates of `Expr`.

    Each gives one value for a group. Outside of `agg`, the group is the whole frame or a partition of `over`.
    Unless a method says otherwise, it ignores NULLs, and gives NULL for an empty group, or 0 if it counts.
    """

    def sum(self) -> Self:
        """The sum."""
        return self._aggregate(Aggregate("sum"))

    def product(self) -> Self:
        """The product, or 1 if there are no values."""
        return self._aggregate(Aggregate("python product"))._or(1)

    def mean(self) -> Self:
        """The arithmetic mean."""
        return self._aggregate(Aggregate("python avg"))

    def min(self) -> Self:
        """The least value, which is NaN only if all are."""
        return self._aggregate(Aggregate("min"))

    def max(self) -> Self:
        """The greatest value, which is NaN only if all are."""
        return self._aggregate(Aggregate("python max"))

    def median(self) -> Self:
        """The middle value."""
        return self._aggregate(Aggregate("python median"))

    def nan_min(self) -> Self:
        """The least value, or NaN if there is one."""
        return self._aggregate(Aggregate("python min"))

    def nan_max(self) -> Self:
        """The greatest value, or NaN if there is one."""
        return self._aggregate(Aggregate("max"))

    def quantile(self, quantile: float, interpolation: Interpolation = "linear") -> Self:
        """The quantile at a fraction from 0 to 1."""
        if one_of("interpolation", interpolation, get_args(Interpolation)) == "linear":
            return self._aggregate(Aggregate("python quantile_cont"), quantile)
        values = self._aggregate(Aggregate("list"))._call("python list_sort", "ASC", "NULLS LAST")
        last = self.count() - 1
        place = last * float(quantile)

        def at(position: Self) -> Self:
            return values._call("list_extract", position.cast(int) + 1)._call("python between_values")

        if interpolation == "midpoint":
            low, high = at(place.floor()), at(place.ceil())
            return self._if_else(low == high, low, low + (high - low) / 2)
        return at({"lower": place.floor(), "higher": place.ceil(), "nearest": place.round()}[interpolation])

    def mode(self) -> Self:
        """One of the most frequent values, among which NULL counts."""
        return self._call("python list_value")._aggregate(Aggregate("mode"))._call("python list_first")

    def std(self, ddof: int = 1) -> Self:
        """The standard deviation, whose divisor is `ddof` less than the count."""
        return self._aggregate(Aggregate("python stddev_samp")) if ddof == 1 else self.var(ddof).sqrt()

    def var(self, ddof: int = 1) -> Self:
        """The variance, whose divisor is `ddof` less than the count."""
        if ddof == 1:
            return self._aggregate(Aggregate("python var_samp"))
        count = self.count()
        return self._if_else(count > ddof, self._central_moment(2) * count / (count - ddof))

    def skew(self, *, bias: bool = True) -> Self:
        """The skewness of the population, or without `bias` the estimate from a sample."""
        count = self.count()
        skewness = self._central_moment(3) / self._central_moment(2) ** 1.5
        return (
            skewness
            if bias
            else self._if_else(count > 2, skewness * (count * (count - 1.0)).sqrt() / (count - 2))
        )

    def kurtosis(self, *, fisher: bool = True, bias: bool = True) -> Self:
        """The kurtosis, less 3 if `fisher`, of the population, or without `bias` a sample's estimate."""
        count = self.count().cast(float)
        ratio = self._central_moment(4) / self._central_moment(2) ** 2
        if not bias:
            excess = ((count * count - 1) * ratio - 3 * (count - 1) ** 2) / ((count - 2) * (count - 3))
            ratio = self._if_else(count > 3, excess + 3)
        return ratio - 3 if fisher else ratio

    def _central_moment(self, power: int) -> Self:
        numbers = self.cast(float)
        if power == 2:
            return numbers._aggregate(Aggregate("var_pop"))
        return ((numbers - numbers.mean()) ** power).mean()

    def entropy(self, base: float = math.e, *, normalize: bool = True) -> Self:
        """The entropy of the values as probabilities, which `normalize` first scales to a sum of 1."""
        shares = self / self.sum() if normalize else self
        return (0 - (shares * shares.log(base)).sum())._or(math.nan if normalize else 0.0)

    def dot(self, other: object) -> Self:
        """The sum of the products with another column."""
        return (self * self._column(other)).sum()

    def any(self) -> Self:
        """Whether any value is true; false if there are no values."""
        return self._aggregate(Aggregate("bool_or"))._or(False)

    def all(self) -> Self:
        """Whether all values are true; true if there are no values."""
        return self._aggregate(Aggregate("bool_and"))._or(True)

    def len(self) -> Self:
        """The number of rows, including NULLs."""
        if row_sets.reads_element(self._node):
            # Without an argument, it would count the rows of the frame.
            return self.is_null().count()
        return self._aggregate(Aggregate("count_star"), counts_rows=True)

    def count(self) -> Self:
        """The number of values."""
        return self._aggregate(Aggregate("count"))

    def null_count(self) -> Self:
        """The number of NULLs."""
        return self.len() - self.count()

    def has_nulls(self) -> Self:
        """Whether there is a NULL."""
        return self.null_count() > 0

    def is_empty(self) -> Self:
        """Whether there are no rows."""
        return self.len().eq(0)

    def count_distinct(self) -> Self:
        """The number of different values."""
        return self._aggregate(Aggregate("count", distinct=True))

    def n_unique(self) -> Self:
        """The number of different values, of which NULL is one."""
        return self.count_distinct() + (self.null_count() > 0).cast(int)

    def approx_n_unique(self) -> Self:
        """An estimate of `count_distinct`, in little memory."""
        return self._aggregate(Aggregate("approx_count_distinct"))

    def any_value(self) -> Self:
        """One of the values."""
        return self._aggregate(Aggregate("any_value"))

    def first(self, *, ignore_nulls: bool = False) -> Self:
        """The value in the first row, even if it is NULL, unless `ignore_nulls`."""
        values = self._where(self.is_not_null()) if ignore_nulls else self
        return values._aggregate(Aggregate("first", needs_order=True))

    def last(self, *, ignore_nulls: bool = False) -> Self:
        """The value in the last row, even if it is NULL, unless `ignore_nulls`."""
        values = self._where(self.is_not_null()) if ignore_nulls else self
        return values._aggregate(Aggregate("last", needs_order=True))

    def item(self, *, allow_empty: bool = False) -> Self:
        """The one value. More rows are an error, and so is none, unless `allow_empty`."""
        count = self.len()
        problem = count.cast(str)._call_reflected("||", "item needs one row, but there are ")._call("error")
        return self._if_else(count <= 1 if allow_empty else count.eq(1), self.any_value(), problem)

    def min_by(self, by: object) -> Self:
        """The value in the row where `by` is least."""
        return self._aggregate(Aggregate("arg_min_null"), self._column(by)._call("python nan_to_null"))

    def max_by(self, by: object) -> Self:
        """The value in the row where `by` is greatest."""
        return self._aggregate(Aggregate("arg_max_null"), self._column(by)._call("python nan_to_null"))

    def arg_min(self) -> Self:
        """The position of the first least value, from 0."""
        return self._position()._where(self == self.min()).min()

    def arg_max(self) -> Self:
        """The position of the first greatest value, from 0."""
        return self._position()._where(self == self.max()).min()

    def index_of(self, element: object) -> Self:
        """The position of the first such value, from 0."""
        return self._position()._where(self.eq_missing(element)).min()

    def bitwise_and(self) -> Self:
        """The bits that all the integers have."""
        return self._aggregate(Aggregate("bit_and"))

    def bitwise_or(self) -> Self:
        """The bits that any of the integers has."""
        return self._aggregate(Aggregate("bit_or"))

    def bitwise_xor(self) -> Self:
        """The bits that an odd number of the integers have."""
        return self._aggregate(Aggregate("bit_xor"))

    def implode(self) -> Self:
        """A list of the values, NULLs too, in the order of their rows."""
        return self._of(row_sets.as_list(self._node), self._name)

    avg = mean

    def _where(self, condition: Self) -> Self:
        """The values of the rows that pass."""
        if items := row_sets.filtered_items(self._node, condition._node):
            return self._of(items, self._name)
        (value, test), rows = row_sets.together([self._node, condition._node])
        narrowed = row_sets.RowSet((*rows.conditions, test), rows.order, rows.is_guarded)
        return self._of(narrowed.holding(value), self._name)
