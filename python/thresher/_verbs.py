"""The relational verbs other than joins and reshaping, as functions from queries to a query."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from thresher import _lengths, _nodes
from thresher._arguments import columns_except, fold_case, in_range, one_of
from thresher._engine import Select
from thresher._expr import Expr, named_column, row_sets
from thresher._expr.operand import sort_keys
from thresher._nodes import constant, is_per_row
from thresher._query import ALL_COLUMNS, Query, SelectItem, derive
from thresher._resolution import resolved, resolved_items
from thresher._select_list import (
    check_unique_names,
    column_items,
    names_of,
)
from thresher._windows import ROW_NUMBER, ROW_NUMBER_COLUMN, Windows, aggregate, project, with_row_numbers
from thresher.errors import BinderError, InvalidInputError


def select(query: Query, exprs: Sequence[Expr]) -> Query:
    items = resolved_items(query, exprs)
    check_unique_names(names_of(items))
    if any(node.kind in ("rows", "exploded") for node, _ in items):
        return _lengths.select(query, items)
    has_aggregate = any("aggregate" in node.kinds for node, _ in items)
    if has_aggregate and not any(is_per_row(node) for node, _ in items):
        return aggregate(query, [], items)
    return project(query, items)


def with_columns(query: Query, exprs: Sequence[Expr]) -> Query:
    """Merges with a preceding `with_columns` if it can, so that a loop makes a wide query, not a deep one."""
    items = resolved_items(query, exprs)
    if not items:
        return query
    check_unique_names(names_of(items))
    base = query
    if query.added_columns and _are_independent(query.added_columns[1], items):
        base, items = query.added_columns[0], query.added_columns[1] + items
    merged = {fold_case(name): (node, name) for node, name in column_items(base.input_names()) + items}
    result = project(base, list(merged.values()))
    result.added_columns = base, items
    return result


def _are_independent(earlier: list[SelectItem], later: list[SelectItem]) -> bool:
    """Whether the later items read no column that the earlier ones define. SQL text may read any column."""
    defined = {fold_case(name) for _, name in earlier}
    return not any(
        "sql" in node.kinds
        or any(fold_case(part.value[1]) in defined for part in _nodes.find(node, "column"))
        for node, _ in later
    )


def with_row_index(query: Query, name: str, offset: int) -> Query:
    items = [((Expr(ROW_NUMBER, name) + (offset - 1))._node, name), *column_items(query.input_names())]
    check_unique_names(names_of(items), "choose another name")
    return query.select(items)


def drop(query: Query, names: Sequence[str]) -> Query:
    return select(query, [named_column(name) for name in columns_except(query.input_names(), names)])


def rename(query: Query, mapping: Mapping[str, str] | Callable[[str], str]) -> Query:
    names = query.input_names()
    changes = mapping if isinstance(mapping, Mapping) else {name: mapping(name) for name in names}
    columns_except(names, changes)  # Raises for an unknown name.
    renamed = {fold_case(old): named_column(old).alias(new) for old, new in changes.items()}
    return select(query, [renamed.get(fold_case(name), named_column(name)) for name in names])


def filter_rows(query: Query, condition: Expr) -> Query:
    terms = [row_sets.aligned(term._node) for term in resolved(query, [condition])]
    return project(query, where=_nodes.as_filter(_nodes.all_of(terms))) if terms else query


def group_keys(query: Query, exprs: Sequence[Expr]) -> list[SelectItem]:
    """Checks the keys, so that a wrong one fails in `group_by` and not later in `agg`."""
    keys = resolved_items(query, exprs)
    if any(node.kind != "column" or fold_case(node.value[1]) not in query.folded_names for node, _ in keys):
        aggregate(query, keys, [])
    return keys


def aggregate_groups(query: Query, keys: list[SelectItem], exprs: Sequence[Expr], keeps_order: bool) -> Query:
    """An expression that has a value for each row becomes a list of the group's values."""
    items = [
        (row_sets.as_list(node) if is_per_row(node) else node, name)
        for node, name in resolved_items(query, exprs, {fold_case(name) for _, name in keys})
    ]
    check_unique_names(names_of(keys + items))
    return aggregate(query, keys, items, keeps_order=keeps_order)


def sort(
    query: Query,
    exprs: Sequence[Expr],
    descending: bool | Sequence[bool],
    nulls_last: bool | Sequence[bool],
    is_stable: bool = False,
) -> Query:
    keys = sort_keys(resolved(query, exprs), descending, nulls_last)
    if not keys:
        raise TypeError("sort needs a key")
    if is_stable:
        return project(query, order=keys)
    windows = Windows()
    order = [windows.extract(key) for key in keys]
    items = column_items(query.input_names()) if windows.stages else [ALL_COLUMNS]
    return windows.add_columns(query).select(items, order=order)


def limit(query: Query, count: int, offset: int) -> Query:
    return derive(
        query.as_select().limit(in_range("limit", count, 0), in_range("offset", offset, 0)), [query]
    )


def distinct(query: Query, subset: Sequence[str] | None, keep: str) -> Query:
    columns = column_items(query.input_names())
    keys = [node for node, _ in (columns if subset is None else column_items(subset))]
    if one_of("keep", keep, ["any", "first", "last", "none"]) == "none":
        return filter_rows(
            query, Expr(row_sets.RowSet().size(), None).over([Expr(key, None) for key in keys]) == 1
        )
    if keep == "any":
        return (
            query.select(columns, group_by=keys)
            if subset is None
            else query.select(columns, distinct_on=keys)
        )
    row_number = _nodes.column(ROW_NUMBER_COLUMN)
    kept = with_row_numbers(query).select(
        [ALL_COLUMNS], distinct_on=keys, order=[_nodes.sort_key(row_number, keep == "last")]
    )
    return kept.select(columns, order=[_nodes.sort_key(row_number)])


def concat(query: Query, others: Sequence[Query], how: str) -> Query:
    """Merges with a preceding `concat`, so that a loop makes a wide query, not a deep one."""
    one_of("how", how, ["vertical", "diagonal"])
    for other in others:
        if how == "vertical" and other.folded_names.keys() != query.folded_names.keys():
            raise BinderError(
                f'Cannot concat the columns {query.columns()} and {other.columns()}: use how="diagonal"'
            )
    if not others:
        return query
    inputs = [*(query.union_inputs or [query]), *others]
    result = derive(Select.union_by_name([each.as_select() for each in inputs]), inputs, nesting=2)
    result.union_inputs = inputs
    return result


def sample(query: Query, count: int | None, fraction: float | None, seed: int | None) -> Query:
    if (count is None) == (fraction is None) or isinstance(count, float):
        raise InvalidInputError("sample takes either a whole number of rows, or fraction=")
    if fraction is not None and not 0 <= fraction <= 1:
        raise InvalidInputError(f"The fraction must be 0 to 1, not {fraction}")
    size = constant(in_range("number of rows", count or 0, 0) if fraction is None else 100 * fraction)
    rows = query.as_source().sample(size, fraction is not None, None if seed is None else constant(seed))
    return derive(Select.all_of(rows), [query])


def cache(query: Query) -> Query:
    result = query.select([ALL_COLUMNS])
    result.frame = result.frame.shared()
    return result
