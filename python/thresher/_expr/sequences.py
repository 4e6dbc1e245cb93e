"""Windows: values that depend on the other rows of a partition, mostly in their order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Self, TypeAlias, get_args

from thresher import _nodes
from thresher._arguments import in_range, one_of
from thresher._expr import row_sets
from thresher._expr.aggregates import Aggregates
from thresher._expr.operand import IntoColumns, sort_keys
from thresher._nodes import Aggregate, Frame, Node
from thresher.errors import InvalidInputError

FillStrategy: TypeAlias = Literal["forward", "backward", "min", "max", "mean", "zero", "one"]


class Sequences(Aggregates):
    """The methods of `Expr` that are windows."""

    def over(
        self,
        partition_by: IntoColumns | None = None,
        *more_keys: IntoColumns,
        order_by: IntoColumns | None = None,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = True,
        mapping_strategy: Literal["group_to_rows", "join", "explode"] = "group_to_rows",
    ) -> Self:
        """Computes the expression's aggregates within each partition, and gives every row its result.

        Args:
            order_by: The order that `shift`, `cum_sum`, `first` and their like follow, if not the frame's.
            mapping_strategy: For several values of a partition, "join" gives each row the list of them, and
                "explode" gives those of one partition after those of another.
        """
        one_of("mapping_strategy", mapping_strategy, ["group_to_rows", "join", "explode"])
        keys = [row_sets.aligned(key._node) for key in self._columns(partition_by, *more_keys)]
        given_order = sort_keys(self._columns(order_by), descending, nulls_last)

        def broadcast(node: Node) -> Node:
            arguments, conditions, partition, order = node.children
            if node.value.needs_order and not (order.children and node.value.has_peers):
                order = _nodes.group(*order.children, *given_order)
            parts = [arguments, conditions, _nodes.group(*keys, *partition.children), order]
            return Node("aggregate", node.value.broadcast(), parts)

        if mapping_strategy == "explode":
            value, rows = row_sets.split(_nodes.replace(self._node, "aggregate", broadcast))
            whole = row_sets.RowSet()
            start = whole.window(Aggregate("min", is_broadcast=True), [whole.position()], keys)
            order = (_nodes.sort_key(start), *rows.order, *given_order)
            return self._of(row_sets.RowSet(rows.conditions, order).holding(value), self._name)
        joins = mapping_strategy == "join" and _nodes.is_per_row(self._node)
        node = row_sets.as_list(self._node) if joins else row_sets.aligned(self._node)
        if "aggregate" not in node.kinds:
            raise InvalidInputError(
                "over needs an aggregate or a window function before it, such as sum or rank"
            )
        return self._of(_nodes.replace(node, "aggregate", broadcast), self._name)

    def rank(
        self,
        method: Literal["average", "min", "max", "dense", "ordinal"] = "average",
        *,
        descending: bool = False,
    ) -> Self:
        """The position in sorted order, from 1, or NULL for NULL. `method` says what equal values get."""
        one_of("method", method, ["average", "min", "max", "dense", "ordinal"])
        name = {"dense": "dense_rank", "ordinal": "row_number"}.get(method, "rank")
        function = Aggregate(name, needs_order=method == "ordinal", is_positional=True)
        value, rows = row_sets.split(self._node)
        window = rows.window(function, order=[_nodes.sort_key(value, descending, False)])
        rank = self._of(rows.holding(window), self._name)
        if method in ("average", "max"):
            other_ties = self._count_of_equals() - 1
            rank += other_ties if method == "max" else other_ties / 2
        return self._if_else(self.is_not_null(), rank)

    def shift(self, n: int = 1, *, fill_value: object = None) -> Self:
        """The value `n` rows earlier, or later if `n` is negative; `fill_value` if there is none."""
        function = Aggregate("lag" if n >= 0 else "lead", needs_order=True, is_positional=True)
        shifted = self._aggregate(function, abs(n))
        if fill_value is None:
            return shifted
        # SQL would cast the fill to the column's type, and round it.
        has_row = self.is_null()._aggregate(function, abs(n)).is_not_null()
        return self._if_else(has_row, shifted, fill_value)

    def diff(self, n: int = 1, null_behavior: Literal["ignore", "drop"] = "ignore") -> Self:
        """The change since `n` rows earlier. "drop" leaves out the rows that have no such row."""
        change = self.shift(n).__rsub__(self)
        if one_of("null_behavior", null_behavior, ["ignore", "drop"]) == "ignore":
            return change
        return change._where(self.is_null().shift(n).is_not_null())

    def pct_change(self, n: int = 1) -> Self:
        """The change since `n` rows earlier, as a fraction of the earlier value."""
        return self.diff(n) / self.shift(n)

    def fill_null(
        self, value: object = None, strategy: FillStrategy | None = None, limit: int | None = None
    ) -> Self:
        """The value, or in place of NULL another: `value`, or the one that `strategy` names."""
        if strategy is None:
            return self._or(value)
        if value is not None:
            raise InvalidInputError("fill_null takes a value or a strategy, but not both")
        match one_of("strategy", strategy, get_args(FillStrategy)):
            case "forward":
                return self.forward_fill(limit)
            case "backward":
                return self.backward_fill(limit)
            case "zero" | "one":
                return self._or(int(strategy == "one"))
            case _:
                return self._or(getattr(self, strategy)())

    def forward_fill(self, limit: int | None = None) -> Self:
        """The value, or in place of NULL the latest one before it, from at most `limit` rows earlier."""
        start = None if limit is None else -in_range("limit", limit, 0)
        return self._over_frame("last_value", Frame.of_rows(start, 0), ignores_nulls=True)

    def backward_fill(self, limit: int | None = None) -> Self:
        """The value, or in place of NULL the next one, from at most `limit` rows later."""
        end = None if limit is None else in_range("limit", limit, 0)
        return self._over_frame("first_value", Frame.of_rows(0, end), ignores_nulls=True)

    def interpolate(self, method: Literal["linear", "nearest"] = "linear") -> Self:
        """With each NULL between two values replaced by a point on their line, or by the nearer one."""
        one_of("method", method, ["linear", "nearest"])
        place = self._position()
        known = self._if_else(self.is_not_null(), place)
        since, until = place - known.forward_fill(), known.backward_fill() - place
        before, after = self.forward_fill(), self.backward_fill()
        if method == "nearest":
            return self._cases(self.is_not_null(), self, since < until, before, since >= until, after, None)
        return self._or(before + (after - before) * (since / (since + until)))

    def interpolate_by(self, by: object) -> Self:
        """As `interpolate`, but along a column of numbers or times, in any order."""
        key = self._column(by)
        known = self._if_else(self.is_not_null(), key)
        parts = known.forward_fill(), known.backward_fill(), self.forward_fill(), self.backward_fill()
        start, end, before, after = (part.over(order_by=key) for part in parts)
        return self._or(before + (after - before) * ((key - start) / (end - start)))

    def cum_sum(self, *, reverse: bool = False) -> Self:
        """The sum up to this row, or with `reverse` from it on; NULL for NULL."""
        return self._if_else(self.is_not_null(), self._running("sum", reverse))

    def cum_prod(self, *, reverse: bool = False) -> Self:
        """As `cum_sum`, but the product."""
        return self._if_else(self.is_not_null(), self._running("python product", reverse))

    def cum_min(self, *, reverse: bool = False) -> Self:
        """As `cum_sum`, but the least value."""
        return self._if_else(self.is_not_null(), self._running("min", reverse))

    def cum_max(self, *, reverse: bool = False) -> Self:
        """As `cum_sum`, but the greatest value."""
        return self._if_else(self.is_not_null(), self._running("python max", reverse))

    def cum_count(self, *, reverse: bool = False) -> Self:
        """The number of values up to this row, or with `reverse` from it on."""
        return self._running("count", reverse)

    def is_duplicated(self) -> Self:
        """Whether another row has the same value, which may be NULL."""
        return self._count_of_equals() > 1

    def is_unique(self) -> Self:
        """Whether no other row has the same value."""
        return self._count_of_equals().eq(1)

    def is_first_distinct(self) -> Self:
        """Whether no earlier row has the same value."""
        return self._place_among_equals().eq(1)

    def is_last_distinct(self) -> Self:
        """Whether no later row has the same value."""
        return self._place_among_equals() == self._count_of_equals()

    def rle_id(self) -> Self:
        """The number of the run of equal values that the row is in, from 0."""
        return (self.ne_missing(self.shift()) & (self._position() > 0)).cum_sum().cast(int)

    def _count_of_equals(self) -> Self:
        return self._among_equals(Aggregate("count_star", is_broadcast=True))

    def _place_among_equals(self) -> Self:
        return self._among_equals(Aggregate("row_number", needs_order=True, is_positional=True))

    def _running(self, name: str, reverse: bool = False) -> Self:
        return self._over_frame(name, Frame.of_rows(0, None) if reverse else Frame.of_rows(None, 0))

    def _over_frame(self, name: str, frame: Frame, *arguments: object, ignores_nulls: bool = False) -> Self:
        function = Aggregate(
            name, needs_order=True, is_positional=True, frame=frame, ignores_nulls=ignores_nulls
        )
        return self._aggregate(function, *arguments)
