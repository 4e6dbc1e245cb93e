"""Aggregates over moving frames, and means whose weights decay."""

from __future__ import annotations

import dataclasses
import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import Self

from thresher import _nodes
from thresher._arguments import in_range
from thresher._engine import Expression
from thresher._expr import row_sets
from thresher._expr.aggregates import Interpolation
from thresher._expr.sequences import Sequences
from thresher._nodes import Frame, Node
from thresher._spans import Closed, IntoSpan, Span, frame_between
from thresher.errors import InvalidInputError, NotSupportedError


class Rolling(Sequences):
    """The rolling and the exponentially weighted methods of `Expr`."""

    def rolling_sum(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Self:
        """The sum of the last `window_size` rows, or with `center` of those around this one.

        It is NULL unless all of them, or `min_samples`, have values. `weights` has a factor for each.
        """
        if weights is not None:
            total, _ = self._weighted(weights, window_size, min_samples, center)
            return total
        return self._rolling(self.sum(), window_size, min_samples, center)

    def rolling_mean(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Self:
        """As `rolling_sum`, but the mean."""
        if weights is not None:
            total, weight = self._weighted(weights, window_size, min_samples, center)
            return total / weight
        return self._rolling(self.mean(), window_size, min_samples, center)

    def rolling_min(self, window_size: int, *, min_samples: int | None = None, center: bool = False) -> Self:
        """As `rolling_sum`, but the least value, or NaN if there is one."""
        return self._rolling(self.nan_min(), window_size, min_samples, center)

    def rolling_max(self, window_size: int, *, min_samples: int | None = None, center: bool = False) -> Self:
        """As `rolling_sum`, but the greatest value, or NaN if there is one."""
        return self._rolling(self.nan_max(), window_size, min_samples, center)

    def rolling_median(
        self, window_size: int, *, min_samples: int | None = None, center: bool = False
    ) -> Self:
        """As `rolling_sum`, but the median."""
        return self._rolling(self.median(), window_size, min_samples, center)

    def rolling_std(
        self, window_size: int, *, min_samples: int | None = None, center: bool = False, ddof: int = 1
    ) -> Self:
        """As `rolling_sum`, but the standard deviation."""
        return self._rolling(self.std(ddof), window_size, min_samples, center)

    def rolling_var(
        self, window_size: int, *, min_samples: int | None = None, center: bool = False, ddof: int = 1
    ) -> Self:
        """As `rolling_sum`, but the variance."""
        return self._rolling(self.var(ddof), window_size, min_samples, center)

    def rolling_quantile(
        self,
        quantile: float,
        interpolation: Interpolation = "linear",
        window_size: int = 2,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Self:
        """As `rolling_sum`, but a quantile."""
        return self._rolling(self.quantile(quantile, interpolation), window_size, min_samples, center)

    def rolling_sum_by(
        self, by: object, window_size: IntoSpan, *, min_samples: int = 0, closed: Closed = "right"
    ) -> Self:
        """The sum of the rows whose `by` lies within a span, such as "2h" or "3i", before this row's."""
        return self._rolling_by(self.sum()._or(0), by, window_size, min_samples, closed)

    def rolling_mean_by(
        self, by: object, window_size: IntoSpan, *, min_samples: int = 1, closed: Closed = "right"
    ) -> Self:
        """As `rolling_sum_by`, but the mean."""
        return self._rolling_by(self.mean(), by, window_size, min_samples, closed)

    def rolling_min_by(
        self, by: object, window_size: IntoSpan, *, min_samples: int = 1, closed: Closed = "right"
    ) -> Self:
        """As `rolling_sum_by`, but the least value, or NaN if there is one."""
        return self._rolling_by(self.nan_min(), by, window_size, min_samples, closed)

    def rolling_max_by(
        self, by: object, window_size: IntoSpan, *, min_samples: int = 1, closed: Closed = "right"
    ) -> Self:
        """As `rolling_sum_by`, but the greatest value, or NaN if there is one."""
        return self._rolling_by(self.nan_max(), by, window_size, min_samples, closed)

    def rolling_median_by(
        self, by: object, window_size: IntoSpan, *, min_samples: int = 1, closed: Closed = "right"
    ) -> Self:
        """As `rolling_sum_by`, but the median."""
        return self._rolling_by(self.median(), by, window_size, min_samples, closed)

    def rolling_std_by(
        self,
        by: object,
        window_size: IntoSpan,
        *,
        min_samples: int = 1,
        closed: Closed = "right",
        ddof: int = 1,
    ) -> Self:
        """As `rolling_sum_by`, but the standard deviation."""
        return self._rolling_by(self.std(ddof), by, window_size, min_samples, closed)

    def rolling_var_by(
        self,
        by: object,
        window_size: IntoSpan,
        *,
        min_samples: int = 1,
        closed: Closed = "right",
        ddof: int = 1,
    ) -> Self:
        """As `rolling_sum_by`, but the variance."""
        return self._rolling_by(self.var(ddof), by, window_size, min_samples, closed)

    def rolling_quantile_by(
        self,
        by: object,
        window_size: IntoSpan,
        *,
        min_samples: int = 1,
        closed: Closed = "right",
        quantile: float,
        interpolation: Interpolation = "linear",
    ) -> Self:
        """As `rolling_sum_by`, but a quantile."""
        return self._rolling_by(self.quantile(quantile, interpolation), by, window_size, min_samples, closed)

    def rolling(
        self,
        index_column: object,
        *,
        period: IntoSpan,
        offset: IntoSpan | None = None,
        closed: Closed = "right",
    ) -> Self:
        """Aggregates the rows whose index is within `period` after this row's plus `offset`.

        The offset is by default minus the period. Values that are not aggregated become lists.
        """
        index = self._column(index_column)
        length = Span.of(period)
        start = -length if offset is None else Span.of(offset)
        key = row_sets.aligned(index._node)

        def measure(span: Span) -> Expression:
            """Days and months are those of the column's own zone, so their length depends on the row."""
            if not span.is_calendar:
                return span.syntax()
            moment = self._of(key, None)._call("python as_timestamp")
            moved = moment._call("python offset_by", self._of(Node("leaf", span.syntax()), None))
            micros = (moved - moment)._call("python whole_units", 1, 10**6)._or(0)._call("to_microseconds")
            syntax: Expression = _nodes.syntax_of(micros._node)
            return syntax

        values = self.implode() if _nodes.is_per_row(self._node) else self
        return values._in_frames(frame_between(start, start + length, closed, measure), key)

    def _rolling(self, aggregate: Self, size: int, min_samples: int | None, center: bool) -> Self:
        after = (in_range("window size", size, 1) - 1) // 2 if center else 0
        has_enough = self.count() >= (size if min_samples is None else min_samples)
        framed = self._if_else(has_enough, aggregate)
        return framed._in_frames(
            Frame.of_rows(after + 1 - in_range("window size", size, 1), after), None, self
        )

    def _weighted(
        self, weights: Sequence[float], size: int, min_samples: int | None, center: bool
    ) -> tuple[Self, Self]:
        """The sum of the weighted values, and that of their weights."""
        if len(weights) != size:
            raise InvalidInputError(f"A window of {size} rows needs as many weights, not {len(weights)}")
        first = size // 2 if center else size - 1
        terms = [(self.shift(first - place), float(weight)) for place, weight in enumerate(weights)]
        total = reduce(operator.add, ((value * weight)._or(0.0) for value, weight in terms))
        weight = reduce(operator.add, (value.is_not_null() * weight for value, weight in terms))
        has_enough = self._rolling(self.count(), size, min_samples, center).is_not_null()
        return self._if_else(has_enough, total), weight

    def _rolling_by(
        self, aggregate: Self, by: object, size: IntoSpan, min_samples: int, closed: Closed
    ) -> Self:
        return self._if_else(self.count() >= min_samples, aggregate).rolling(by, period=size, closed=closed)

    def _in_frames(self, frame: Frame, key: Node | None, values: Self | None = None) -> Self:
        """Gives each outermost aggregate a frame, of rows in the order of `key` or else of `values`."""
        rows = row_sets.RowSet() if values is None else row_sets.split(values._node)[1]

        def framed(call: Node) -> Node:
            arguments, conditions, _, order = call.children
            is_nested = any(not inner.value.is_window for inner in _nodes.find(arguments, "aggregate"))
            if key is not None and (order.children or is_nested):
                raise NotSupportedError(
                    "Not supported: a sort or an aggregate within an aggregate of rolling"
                )
            function = dataclasses.replace(
                call.value, frame=frame, is_positional=True, needs_order=True, has_peers=key is not None
            )
            if key is None:
                return rows.window(function, arguments.children)
            return Node(
                "aggregate",
                function,
                [arguments, conditions, _nodes.group(), _nodes.group(_nodes.sort_key(key))],
            )

        return self._of(rows.holding(_nodes.replace_outermost(self._node, "aggregate", framed)), self._name)

    def ewm_mean(
        self,
        *,
        com: float | None = None,
        span: float | None = None,
        half_life: float | None = None,
        alpha: float | None = None,
        adjust: bool = True,
        min_samples: int = 1,
        ignore_nulls: bool = False,
    ) -> Self:
        """The mean up to this row, in which each step back multiplies a weight by 1 - `alpha`; NULL for NULL.

        Args:
            com: With `span` and `half_life`, another way to give `alpha`. Just one of the four is given.
            adjust: If false, each mean is that of the last one and the value, with the weight `alpha`.
            min_samples: It is NULL until there have been so many values.
            ignore_nulls: Whether a NULL is no step.
        """
        decay, weight = self._weights(_alpha_of(com, span, half_life, alpha), adjust, ignore_nulls)
        return self._once_enough(decay._decayed(weight * self) / decay._decayed(weight), min_samples)

    def ewm_var(
        self,
        *,
        com: float | None = None,
        span: float | None = None,
        half_life: float | None = None,
        alpha: float | None = None,
        adjust: bool = True,
        bias: bool = False,
        min_samples: int = 1,
        ignore_nulls: bool = False,
    ) -> Self:
        """As `ewm_mean`, but the variance: with `bias`, that of the population."""
        decay, weight = self._weights(_alpha_of(com, span, half_life, alpha), adjust, ignore_nulls)
        total = decay._decayed(weight)
        mean = decay._decayed(weight * self) / total
        # As in Welford's method, each value adds the product of its distances from the old and the new mean.
        variance = decay._decayed(weight * (self - mean.shift()) * (self - mean)) / total
        if not bias:
            spread = 1 - (decay * decay)._decayed(weight * weight) / (total * total)
            variance = self._if_else(self.cum_count() > 1, variance / spread)
        return self._once_enough(variance, min_samples)

    def ewm_std(
        self,
        *,
        com: float | None = None,
        span: float | None = None,
        half_life: float | None = None,
        alpha: float | None = None,
        adjust: bool = True,
        bias: bool = False,
        min_samples: int = 1,
        ignore_nulls: bool = False,
    ) -> Self:
        """The square root of `ewm_var`."""
        alpha = _alpha_of(com, span, half_life, alpha)
        return self.ewm_var(
            alpha=alpha, adjust=adjust, bias=bias, min_samples=min_samples, ignore_nulls=ignore_nulls
        ).sqrt()

    def _weights(self, alpha: float, adjust: bool, ignore_nulls: bool) -> tuple[Self, Self]:
        """What each row multiplies the earlier weights by, and its own weight."""
        is_known = self.is_not_null()
        place = self.cum_count() if ignore_nulls else self._position()
        steps = place - self._if_else(is_known, place).forward_fill().shift()
        decay = ((1.0 - alpha) ** steps.cast(float))._or(0.0)
        total = 1.0 if adjust else self._if_else(steps.is_null(), alpha, decay + alpha)
        weight = self._operand(1.0 if adjust else alpha) / total
        return self._if_else(is_known, decay / total, 1.0), self._if_else(is_known, weight, 0.0)

    def _decayed(self, terms: Self) -> Self:
        """The running sum of the terms, which each row first multiplies by this value."""
        return self._over_frame("python-recurrence", Frame.of_rows(None, 0), terms.cast(float)._or(0.0))

    def _once_enough(self, result: Self, min_samples: int) -> Self:
        return self._if_else(self.is_not_null() & (self.cum_count() >= min_samples), result)


def _alpha_of(com: float | None, span: float | None, half_life: float | None, alpha: float | None) -> float:
    if sum(each is not None for each in (com, span, half_life, alpha)) != 1:
        raise InvalidInputError("Give just one of com, span, half_life and alpha")
    if com is not None and com >= 0:
        return 1 / (1 + com)
    if span is not None and span >= 1:
        return 2 / (span + 1)
    if half_life is not None and half_life > 0:
        return -math.expm1(-math.log(2) / half_life)
    if alpha is not None and 0 < alpha <= 1:
        return float(alpha)
    raise InvalidInputError(
        "com must be at least 0, span at least 1, half_life above 0, and alpha above 0 and at most 1"
    )
