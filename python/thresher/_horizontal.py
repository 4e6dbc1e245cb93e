"""Functions across the columns of a row. A string is a column's name."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from thresher._engine import Expression
from thresher._expr import Expr, IntoColumns, into_columns, lit
from thresher._functions import call, concat_str, variadic
from thresher._nodes import Node, syntax_of
from thresher.errors import InvalidInputError, NotSupportedError


def _across(function: Callable[[list[Expr]], Expr], columns: list[Expr]) -> Expr:
    """`function` is called once a verb has made a column of each that a selector stands for."""

    def make(_: Sequence[str], parts: Sequence[Expression]) -> Expression:
        if not parts:
            raise InvalidInputError("A function across columns needs at least one")
        result = function([Expr(Node("leaf", part), None) for part in parts])._node
        if "aggregate" in result.kinds:
            raise NotSupportedError(
                "Not supported: an aggregate or a window in the function of fold or reduce"
            )
        syntax: Expression = syntax_of(result)
        return syntax

    return variadic(make, columns)


def _total(values: Sequence[Expr]) -> Expr:
    """By halves, so that many columns do not nest deeply."""
    middle = len(values) // 2
    return _total(values[:middle]) + _total(values[middle:]) if middle else values[0]


def _sum(values: Sequence[Expr], ignore_nulls: bool) -> Expr:
    return _total([(value + 0).fill_null(0) if ignore_nulls else value + 0 for value in values])


def sum_horizontal(*columns: IntoColumns, ignore_nulls: bool = True) -> Expr:
    """The sum. A NULL counts as 0, or without `ignore_nulls` gives NULL."""
    return _across(lambda values: _sum(values, ignore_nulls), into_columns(*columns))


def mean_horizontal(*columns: IntoColumns, ignore_nulls: bool = True) -> Expr:
    """The mean. A NULL is left out, or without `ignore_nulls` gives NULL."""

    def mean(values: list[Expr]) -> Expr:
        count = _total([value.is_not_null().cast(int) for value in values])
        return count._if_else(count > 0, _sum([value.cast(float) for value in values], ignore_nulls) / count)

    return _across(mean, into_columns(*columns))


def min_horizontal(*columns: IntoColumns) -> Expr:
    """The least value that is not NULL, which is NaN only if all are."""
    return _across(lambda values: call("python least", *values), into_columns(*columns))


def max_horizontal(*columns: IntoColumns) -> Expr:
    """The greatest value that is not NULL, which is NaN only if all are."""

    def greatest(values: list[Expr]) -> Expr:
        numbers = (value._call("python nan_to_null") for value in values)
        return call("python coalesce", call("python greatest", *numbers), *values)

    return _across(greatest, into_columns(*columns))


def all_horizontal(*columns: IntoColumns) -> Expr:
    """`&` of all."""
    return _across(lambda values: lit(True).and_(*values), into_columns(*columns))


def any_horizontal(*columns: IntoColumns) -> Expr:
    """`|` of all."""
    return _across(lambda values: lit(False).or_(*values), into_columns(*columns))


def fold(acc: IntoColumns | int | float, function: Callable[[Expr, Expr], Expr], exprs: IntoColumns) -> Expr:
    """`function` of `acc` and the first column, then of that and the second, and so on."""
    start = Expr._column(acc)
    return _across(
        lambda values: functools.reduce(function, values),
        [start.alias(start._name or "literal"), *into_columns(exprs)],
    )


def reduce(function: Callable[[Expr, Expr], Expr], exprs: IntoColumns) -> Expr:
    """As `fold`, starting from the first column."""
    return _across(lambda values: functools.reduce(function, values), into_columns(exprs))


def concat_list(*columns: IntoColumns) -> Expr:
    """A list of the values, and of the items of those that are lists. It is NULL if one of those lists is."""

    def concatenated(values: list[Expr]) -> Expr:
        return functools.reduce(
            lambda left, right: left.list.concat(right), (each._call("python as_list") for each in values)
        )

    return _across(concatenated, into_columns(*columns))


def format(template: str, *arguments: IntoColumns) -> Expr:
    """The text with a value in place of each `{}`, or NULL if one is."""
    texts = template.split("{}")
    columns = into_columns(*arguments)
    if len(texts) != len(columns) + 1:
        raise InvalidInputError(f"The text has {len(texts) - 1} places, but there are {len(columns)} values")
    return concat_str(
        lit(texts[0]),
        [part for column, text in zip(columns, texts[1:], strict=True) for part in (column, lit(text))],
    )
