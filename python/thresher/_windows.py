"""Builds projections, filters and aggregations whose expressions may contain window functions.

SQL allows no window function in a filter, a key, an aggregate or another window, and a DataFrame allows one
anywhere. Each is therefore computed as a column of an earlier SELECT.
"""

from __future__ import annotations

from collections.abc import Sequence

from thresher import _nodes
from thresher._arguments import fold_case
from thresher._engine import Expression
from thresher._expr import row_sets
from thresher._nodes import Aggregate, Node, aggregate_node
from thresher._query import ALL_COLUMNS, Query, SelectItem
from thresher._select_list import column_items

ROW_NUMBER = Node("leaf", Expression.call("row_number", []).over([], []))
#: A hidden column that records the order of the rows, to restore it after a window or a grouping.
ROW_NUMBER_COLUMN = "thresher row"


def project(
    query: Query,
    items: Sequence[SelectItem] | None = None,
    where: Node | None = None,
    order: Sequence[Node] = (),
) -> Query:
    """The items, or all columns, of the rows that satisfy `where`. Rows that tie in `order` keep theirs."""
    windows = Windows()
    items = items and [(windows.extract(node), name) for node, name in items]
    where = where and windows.extract(where)
    order = [windows.extract(key) for key in order]
    if not windows.stages and not order:
        return query.select(items or [ALL_COLUMNS], where=where)
    source = windows.add_columns(query, needs_row_number=True)
    return select_sorted(
        source,
        items or column_items(query.input_names()),
        [*order, _nodes.sort_key(_nodes.column(ROW_NUMBER_COLUMN))],
        where,
    )


def select_sorted(
    source: Query, items: Sequence[SelectItem], order: Sequence[Node], where: Node | None = None
) -> Query:
    """In SQL, a key's name would be that of an item before it is that of a column of the source."""
    redefined = {fold_case(name) for node, name in items if node.kind != "column" or node.value[1] != name}
    if not any(
        fold_case(column.value[1]) in redefined for key in order for column in _nodes.find(key, "column")
    ):
        return source.select(items, where=where, order=order)
    return source.select([ALL_COLUMNS], where=where, order=order).select(items)


def aggregate(
    query: Query, keys: Sequence[SelectItem], items: Sequence[SelectItem], *, keeps_order: bool = False
) -> Query:
    """The keys and the items of each group. `keeps_order` sorts the groups by their first rows."""
    windows = Windows()
    keys = [(windows.extract(node), name) for node, name in keys]
    key_nodes = [node for node, _ in keys]
    items = [(windows.extract(node, key_nodes), name) for node, name in items]
    order = []
    if keeps_order:
        order.append(_nodes.sort_key(aggregate_node(Aggregate("min"), [_nodes.column(ROW_NUMBER_COLUMN)])))
    source = windows.add_columns(query, needs_row_number=keeps_order)
    return source.select([*keys, *items], group_by=key_nodes, order=order)


def with_row_numbers(query: Query) -> Query:
    """The query with `ROW_NUMBER_COLUMN` added."""
    return query.select([ALL_COLUMNS, (ROW_NUMBER, ROW_NUMBER_COLUMN)])


class Windows:
    """Collects the window functions of a verb's expressions, and computes them as columns."""

    def __init__(self) -> None:
        #: Each stage is one SELECT, whose windows may read the results of earlier stages.
        self.stages: list[list[SelectItem]] = []
        self.needs_row_number = False
        self._stage_of: dict[Node, int] = {}

    def extract(self, root: Node, group_keys: Sequence[Node] | None = None) -> Node:
        """The expression with each window function replaced by a reference to its column.

        Without `group_keys`, every aggregate counts as a window. With them, the outermost aggregates stay,
        and each window is also partitioned by the keys.
        """

        def to_column(node: Node) -> Node:
            return self._define(node, group_keys or [])

        def visit(node: Node) -> Node:
            arguments, conditions, partition, order = (
                _nodes.replace(part, "aggregate", to_column) for part in node.children
            )
            if node.value.needs_order and not (order.children and node.value.has_peers):
                self.needs_row_number = True
                order = _nodes.group(*order.children, _nodes.sort_key(_nodes.column(ROW_NUMBER_COLUMN)))
            node = node.with_children([arguments, conditions, partition, order])
            return to_column(node) if group_keys is None or node.value.is_window else node

        return _nodes.replace(row_sets.aligned(root), "aggregate", visit)

    def add_columns(self, query: Query, *, needs_row_number: bool = False) -> Query:
        """The query with a column for each extracted window, and the row numbers if they are needed."""
        if needs_row_number or self.needs_row_number:
            query = with_row_numbers(query)
        for stage in self.stages:
            query = query.select([ALL_COLUMNS, *stage])
        return query

    def _define(self, call: Node, group_keys: Sequence[Node]) -> Node:
        arguments, conditions, partition, order = call.children
        parts = [arguments, conditions, _nodes.group(*group_keys, *partition.children), order]
        window = Node("aggregate", call.value.broadcast(), parts)
        stage = 1 + max((self._stage_of.get(node, -1) for node in _nodes.find(window, "column")), default=-1)
        if stage == len(self.stages):
            self.stages.append([])
        name = f"thresher window {len(self._stage_of) + 1}"
        self.stages[stage].append((window, name))
        result = _nodes.column(name)
        self._stage_of[result] = stage
        return result
