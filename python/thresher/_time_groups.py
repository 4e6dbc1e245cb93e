"""Groups along a column of times or integers: `group_by_dynamic` and `rolling`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from thresher import _nodes, _verbs
from thresher._arguments import fold_case, one_of
from thresher._expr import Expr, lit, named_column
from thresher._functions import call, when
from thresher._nodes import Node
from thresher._query import ALL_COLUMNS, Query, SelectItem
from thresher._resolution import resolved
from thresher._select_list import column_items, names_of
from thresher._spans import Closed, IntoSpan, Span
from thresher._windows import ROW_NUMBER, project
from thresher.errors import InvalidInputError

#: Each row is copied into every window that might hold it, before those are tested.
_MOST_OVERLAPS = 10_000
_START = "thresher window start"
_GROUP = "thresher group"


@dataclass(frozen=True)
class RepeatedWindows:
    """`DataFrame.group_by_dynamic` documents the fields."""

    index: str
    every: IntoSpan
    period: IntoSpan | None
    offset: Span
    closed: Closed
    label: str
    include_boundaries: bool

    def aggregate(self, query: Query, keys: list[SelectItem], exprs: Sequence[Expr]) -> Query:
        one_of("closed", self.closed, ["left", "right", "both", "none"])
        start = named_column(_START)
        end = _moved(start, self._length())
        index = named_column(self.index)
        labels = {"left": start.min(), "right": end.min(), "datapoint": index.min()}
        shown = [
            start.min().alias("_lower_boundary"),
            end.min().alias("_upper_boundary"),
        ] * self.include_boundaries
        shown.append(labels[one_of("label", self.label, list(labels))].alias("thresher label"))
        exprs = resolved(query, exprs, {fold_case(name) for name in [self.index, *names_of(keys)]})
        rows = self._with_starts(_with_groups(query, keys), keys)
        order = [_GROUP] * bool(keys) + [_START]
        groups = _verbs.aggregate_groups(rows, [*keys, *column_items(order)], [*shown, *exprs], False)
        items = [
            (node, self.index if name == "thresher label" else name)
            for node, name in column_items(groups.input_names())
            if name not in order
        ]
        return groups.select(items, order=[_nodes.sort_key(_nodes.column(name)) for name in order])

    def _length(self) -> Span:
        return Span.of(self.every if self.period is None else self.period)

    def _with_starts(self, query: Query, keys: list[SelectItem]) -> Query:
        """A copy of each row for each window that holds it, with the start of that."""
        step, length, index = Span.of(self.every), self._length(), named_column(self.index)
        offset = self.offset
        if step.shortest_micros <= 0 or length.shortest_micros <= 0:
            raise InvalidInputError("every and period must be positive")
        floor = index - index % step.ticks if step.is_index else index.dt.truncate(self.every)
        if length == step and self.closed == "left" and offset.shortest_micros == 0:
            return query.select([ALL_COLUMNS, (floor._node, _START)], where=index.is_not_null()._node)

        # A row's windows start within so many steps of its own floor.
        shift = abs(offset.longest_micros) // step.shortest_micros + (offset.shortest_micros != 0)
        steps = range(-(length.longest_micros // step.shortest_micros) - 1 - shift, shift + 1)
        if len(steps) > _MOST_OVERLAPS:
            raise InvalidInputError(
                f"The period and the offset may span at most {_MOST_OVERLAPS} times every"
            )
        rows = query.select([ALL_COLUMNS, (floor._node, "thresher floor")])
        floor, start = named_column("thresher floor"), named_column(_START)
        starts = [_moved(_moved(floor, step * count), offset) for count in steps]
        rows = rows.select([ALL_COLUMNS, (call("unnest", call("python list_value", *starts))._node, _START)])

        # The first window is that at the first row's floor, or an earlier one if that starts too late.
        has_begun = start <= index if self.closed in ("left", "both") else start < index
        partition = [Expr(node, name) for node, name in keys]
        earliest = when(has_begun & (index == index.min().over(partition))).then(start).max().over(partition)
        end = _moved(start, length)
        is_inside = has_begun & (index <= end if self.closed in ("right", "both") else index < end)
        is_started = (start >= earliest) | (start >= _moved(floor.min().over(partition), offset))
        return project(rows, where=(is_inside & is_started)._node)


def _moved(value: Expr, span: Span) -> Expr:
    if span == span * 0:
        return value
    return (
        value + span.ticks
        if span.is_index
        else value._call("python offset_by", lit(Expr(Node("leaf", span.syntax()), None)))
    )


def _with_groups(query: Query, keys: list[SelectItem]) -> Query:
    """With the number of the first row of each row's group, if there are keys."""
    if not keys:
        return query
    numbered = query.select([ALL_COLUMNS, (ROW_NUMBER, _GROUP)])
    first = named_column(_GROUP).min().over([Expr(node, name) for node, name in keys])
    return _verbs.with_columns(numbered, [first])


@dataclass(frozen=True)
class TrailingWindows:
    """`DataFrame.rolling` documents the fields."""

    index: str
    period: IntoSpan
    offset: IntoSpan | None
    closed: Closed

    def aggregate(self, query: Query, keys: list[SelectItem], exprs: Sequence[Expr]) -> Query:
        partition = [Expr(node, name) for node, name in keys]
        results = [
            expr.rolling(self.index, period=self.period, offset=self.offset, closed=self.closed)
            for expr in resolved(query, exprs, {fold_case(name) for name in [self.index, *names_of(keys)]})
        ]
        results = [each.over(partition) if "aggregate" in each._node.kinds else each for each in results]
        items = [
            *keys,
            *column_items([self.index]),
            *((each._node, each._name or "literal") for each in results),
        ]
        return project(
            _with_groups(query, keys), items, order=[_nodes.sort_key(_nodes.column(_GROUP))] * bool(keys)
        )
