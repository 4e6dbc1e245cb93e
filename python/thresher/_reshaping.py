"""Builds the queries that turn rows into columns and back. `DataFrame` documents the arguments."""

from __future__ import annotations

from collections.abc import Callable

from thresher._arguments import Names, columns_except, flattened, one_of
from thresher._execution import execute
from thresher._expr import Expr, lit, named_column
from thresher._functions import call, when
from thresher._nodes import sort_key
from thresher._query import ALL_COLUMNS, Query
from thresher._select_list import check_unique_names, column_items, names_of
from thresher._types import NUMERIC_TYPES, base_type
from thresher._windows import aggregate
from thresher.errors import InvalidInputError

_PIVOT_FUNCTIONS = ["sum", "mean", "min", "max", "median", "first", "last", "count", "len"]
_MAX_PIVOT_VALUES = 10_000

#: The rows of `describe`: each statistic, and the kinds of column that have it, or None for all kinds.
_STATISTICS: dict[str, tuple[Callable[[Expr], Expr], set[str] | None]] = {
    "count": (Expr.count, None),
    "null_count": (Expr.null_count, None),
    "mean": (Expr.mean, {"number", "boolean", "time"}),
    "std": (Expr.std, {"number"}),
    "min": (Expr.min, None),
    "25%": (lambda values: values.quantile(0.25), {"number", "time"}),
    "50%": (lambda values: values.quantile(0.5), {"number", "time"}),
    "75%": (lambda values: values.quantile(0.75), {"number", "time"}),
    "max": (Expr.max, None),
}


def _kind_of(sql_type: str) -> str:
    if base_type(sql_type) in NUMERIC_TYPES:
        return "number"
    if sql_type.startswith(("DATE", "TIMESTAMP", "DURATION")) and not sql_type.endswith("]"):
        return "time"
    return "boolean" if sql_type == "BOOLEAN" else "other"


def explode(query: Query, names: list[str], *, empty_as_null: bool = True, keep_nulls: bool = True) -> Query:
    def length(name: str) -> Expr:
        return call("array_length", named_column(name)).fill_null(0)

    def items(name: str) -> Expr:
        first = named_column(names[0])
        is_kept = when(first.is_null()).then(keep_nulls).otherwise(empty_as_null)
        values = when(length(name) > 0).then(named_column(name)).when(is_kept).then([None]).otherwise(None)
        if name != names[0]:
            problem = f"explode needs lists of one length, but those of {names[0]!r} and {name!r} differ"
            values = when(length(name) != length(names[0])).then(call("error", problem)).otherwise(values)
        return call("unnest", values)

    return _unnest_columns(query, names, "]", "list", items)


def unnest(query: Query, names: list[str]) -> Query:
    result = _unnest_columns(query, names, ")", "struct", lambda name: call("unnest", named_column(name)))
    check_unique_names(result.columns(), "rename or drop one first")
    return result


def _unnest_columns(
    query: Query, chosen: list[str], type_ending: str, noun: str, unnested: Callable[[str], Expr]
) -> Query:
    """Replaces each chosen column, which must be a list or a struct as `noun` says, by `unnested(name)`."""
    names = query.input_names()
    kept = set(columns_except(names, chosen))
    for name, (_, sql_type) in zip(names, query.frame.schema(), strict=True):
        if name not in kept and not (
            sql_type.endswith(type_ending) and (noun == "list" or sql_type.startswith("STRUCT"))
        ):
            raise InvalidInputError(f"The column {name!r} is a {sql_type}, not a {noun}")
    return query.select([((named_column if name in kept else unnested)(name)._node, name) for name in names])


def pivot(
    query: Query, on: str, index: Names | None, values: Names | None, aggregate_function: str | None
) -> Query:
    if index is None and values is None:
        raise InvalidInputError("pivot needs index or values")
    others = columns_except(query.input_names(), flattened(on, index, values))
    keys: list[str] = others if index is None else flattened(index)
    value_columns: list[str] = others if values is None else flattened(values)
    label = named_column(on).cast(str).fill_null("null")

    def cell(rows: Expr) -> Expr:
        if aggregate_function is not None:
            method: Callable[[], Expr] = getattr(
                rows, one_of("aggregate_function", aggregate_function, _PIVOT_FUNCTIONS)
            )
            return method()
        problem = "A cell of the pivot has several rows: give it an aggregate_function"
        return when(rows.len() > 1).then(call("error", problem)).otherwise(rows.any_value())

    cells = [
        (
            cell(named_column(name).filter(label == text))._node,
            f"{name}_{text}" if len(value_columns) > 1 else text or '""',
        )
        for texts in [_pivot_labels(query, named_column(on), label)]
        for name in value_columns
        for text in texts
    ]
    # Another SELECT on top adds a number to column names that differ only in case.
    return aggregate(query, column_items(keys), cells).select([ALL_COLUMNS])


def _pivot_labels(query: Query, key: Expr, label: Expr) -> list[str]:
    """Runs a query for the distinct values of `key`, and returns their labels in the order of the values."""
    found = query.select(
        [(label._node, "label")], group_by=[key._node], order=[sort_key(key._node, False, False)]
    )
    labels = list(dict.fromkeys(row[0] for row in execute(found).fetchmany(_MAX_PIVOT_VALUES + 1)))
    if len(labels) > _MAX_PIVOT_VALUES:
        raise InvalidInputError(f"A pivot makes columns of at most {_MAX_PIVOT_VALUES} values")
    return labels


def unpivot(
    query: Query, on: Names | None, index: Names | None, variable_name: str, value_name: str
) -> Query:
    others = columns_except(query.input_names(), flattened(index))
    names: list[str] = others if on is None else flattened(on)
    items = [
        *column_items(flattened(index)),
        (call("unnest", names)._node, variable_name),
        (call("unnest", call("python list_value", *map(named_column, names)))._node, value_name),
    ]
    check_unique_names(names_of(items), "choose another variable_name or value_name")
    return query.select(items)


def describe(query: Query) -> Query:
    items = [(call("unnest", list(_STATISTICS))._node, "statistic")]
    for name, (_, sql_type) in zip(query.input_names(), query.frame.schema(), strict=True):
        kind = _kind_of(sql_type)
        is_number = kind in ("number", "boolean")
        values = named_column(name).cast(float) if is_number else named_column(name)
        cells = [
            (compute(values) if kinds is None or kind in kinds else lit(None)).cast(
                float if is_number else str
            )
            for compute, kinds in _STATISTICS.values()
        ]
        items.append((call("unnest", call("list_value", *cells))._node, name))
    return query.select(items, group_by=[])
