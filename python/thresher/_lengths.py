"""A `select` whose expressions change the number or the order of the rows."""

from __future__ import annotations

from collections.abc import Sequence

from thresher import _nodes, _reshaping
from thresher._engine import Expression
from thresher._expr import row_sets
from thresher._nodes import Aggregate, Node, aggregate_node, is_per_row
from thresher._query import Query, SelectItem
from thresher._select_list import column_items, names_of
from thresher._windows import aggregate, project


def select(query: Query, items: Sequence[SelectItem]) -> Query:
    """Single values are repeated, and the other columns stand side by side."""
    columns = [node for node, _ in items if is_per_row(node)]
    if all(node.kind != "exploded" for node in columns):
        sets = {row_sets.split(node)[1] for node in columns}
        if not any(rows.conditions for rows in sets) and len(sets) > 1:
            return project(query, items)
        if len(sets) == 1:
            rows = sets.pop()
            where = _nodes.all_of(rows.conditions) if rows.conditions else None
            return project(
                query, [(row_sets.split(node)[0], name) for node, name in items], where, rows.order
            )
    elif len(columns) == 1 and is_per_row(columns[0].children[1]):
        lists = project(
            query, [(row_sets.lists_of(node) if node is columns[0] else node, name) for node, name in items]
        )
        unnested = [
            Node("operation", _unnested, [column]) if node is columns[0] else column
            for (column, _), (node, _) in zip(column_items(names_of(items)), items, strict=True)
        ]
        return lists.select(list(zip(unnested, names_of(items), strict=True)))
    return _select_as_lists(query, items)


def _select_as_lists(query: Query, items: Sequence[SelectItem]) -> Query:
    lists = [(row_sets.as_list(node) if is_per_row(node) else node, name) for node, name in items]
    # The count makes it an aggregation, even if the lists are constants.
    one_row = aggregate(query, [], [*lists, (aggregate_node(Aggregate("count_star"), []), "thresher count")])
    names = [name for node, name in items if is_per_row(node)]
    return _reshaping.explode(one_row.select(column_items(names_of(items))), names, empty_as_null=False)


def _unnested(lists: Expression) -> Expression:
    return Expression.call("unnest", [lists])
