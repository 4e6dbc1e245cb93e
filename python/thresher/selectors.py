"""Sets of columns, chosen by their names and types: `import thresher.selectors as cs`.

A selector is an expression for several columns. Between two selectors, `|`, `&`, `-` and `^` are the
operations of sets, and `~` gives the other columns. `as_expr` makes them ordinary operators again.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Sequence
from typing import Self

from thresher._arguments import Names, columns_except, flattened
from thresher._expr import Expr, names_in
from thresher._expr.operand import NAME_PLACEHOLDER
from thresher._functions import nth
from thresher._left_out import explain_missing
from thresher._nodes import Columns, Node
from thresher._query import FrameLike
from thresher._types import (
    FLOAT_TYPES,
    INTEGER_TYPES,
    NUMERIC_TYPES,
    SIGNED_TYPES,
    UNSIGNED_TYPES,
    base_type,
    is_of_type,
)


class Selector(Expr):
    """What the functions of this module give."""

    def __init__(self, pick: Callable[[Columns], Sequence[str]]) -> None:
        super().__init__(Node("selector", pick), NAME_PLACEHOLDER)

    def __hash__(self) -> int:
        """So that it can be a key of the dict that `DataFrame.cast` takes."""
        return id(self)

    def as_expr(self) -> Expr:
        """The same columns as an ordinary expression."""
        return Expr(self._node, self._name)

    def exclude(self, *columns: object) -> Selector:
        """Without the columns of these names, patterns or types."""
        return Selector(super().exclude(*columns)._node.value)

    def _with(self, other: Selector, keeps: Callable[[bool, bool], bool]) -> Self:
        def pick(columns: Columns) -> builtins.list[str]:
            others = [
                columns_except(builtins.list(columns), each._node.value(columns)) for each in (self, other)
            ]
            left, right = (set(columns) - set(each) for each in others)
            return [name for name in columns if keeps(name in left, name in right)]

        return type(self)(pick)

    def __or__(self, other: object) -> Self:
        return (
            self._with(other, lambda a, b: a or b) if isinstance(other, Selector) else super().__or__(other)
        )

    def __and__(self, other: object) -> Self:
        return (
            self._with(other, lambda a, b: a and b) if isinstance(other, Selector) else super().__and__(other)
        )

    def __xor__(self, other: object) -> Self:
        return (
            self._with(other, lambda a, b: a != b) if isinstance(other, Selector) else super().__xor__(other)
        )

    def __sub__(self, other: object) -> Self:
        return (
            self._with(other, lambda a, b: a and not b)
            if isinstance(other, Selector)
            else super().__sub__(other)
        )

    def __invert__(self) -> Self:
        return self._with(self, lambda a, _: not a)


def _of_names(test: Callable[[str], object]) -> Selector:
    return Selector(lambda columns: [name for name in columns if test(name)])


def _of_types(*starts: str) -> Selector:
    return Selector(
        lambda columns: [
            name for name, kind in columns.items() if base_type(kind).partition("_")[0] in starts
        ]
    )


def is_selector(value: object) -> bool:
    """Whether it is a selector, and not just an expression for several columns."""
    return isinstance(value, Selector)


def expand_selector(target: FrameLike, selector: Expr) -> tuple[str, ...]:
    """The names of the columns that it chooses in a DataFrame."""
    return tuple(names_in(target._query.input_types(), selector))


def all() -> Selector:
    """Every column."""
    return _of_names(lambda _: True)


def empty() -> Selector:
    """No column."""
    return ~all()


def exclude(*columns: object) -> Selector:
    """Every column but those of these names, patterns, types or selectors."""
    return all().exclude(*columns)


def by_name(*names: Names, require_all: bool = True) -> Selector:
    """The columns of these names. One that is missing is an error, or without `require_all` is left out."""
    return Selector(
        lambda columns: [name for name in names_in(columns, *names) if require_all or name in columns]
    )


def by_index(*indices: int | range | Sequence[int]) -> Selector:
    """The columns at these positions, from 0 or back from -1."""
    return Selector(
        nth(*(each if isinstance(each, int) else builtins.list(each) for each in indices))._node.value
    )


def first() -> Selector:
    """The first column."""
    return by_index(0)


def last() -> Selector:
    """The last column."""
    return by_index(-1)


def starts_with(*prefixes: str) -> Selector:
    """The columns whose names start with one of these."""
    return _of_names(lambda name: name.startswith(prefixes))


def ends_with(*suffixes: str) -> Selector:
    """The columns whose names end with one of these."""
    return _of_names(lambda name: name.endswith(suffixes))


def contains(*parts: str) -> Selector:
    """The columns whose names contain one of these."""
    return _of_names(lambda name: any(part in name for part in parts))


def matches(pattern: str) -> Selector:
    """The columns in whose names a regular expression occurs."""
    return _of_names(re.compile(pattern).search)


def alpha() -> Selector:
    """The columns whose names are all letters."""
    return _of_names(str.isalpha)


def alphanumeric() -> Selector:
    """The columns whose names are all letters and digits."""
    return _of_names(str.isalnum)


def digit() -> Selector:
    """The columns whose names are all digits."""
    return _of_names(str.isdecimal)


def by_dtype(*dtypes: object) -> Selector:
    """The columns of these types."""
    wanted = flattened(*dtypes)
    return Selector(
        lambda columns: [
            name for name, kind in columns.items() if any(is_of_type(kind, each) for each in wanted)
        ]
    )


def numeric() -> Selector:
    """The columns of numbers."""
    return _of_types(*NUMERIC_TYPES)


def integer() -> Selector:
    """The columns of integers."""
    return _of_types(*INTEGER_TYPES)


def signed_integer() -> Selector:
    """The columns of signed integers."""
    return _of_types(*SIGNED_TYPES)


def unsigned_integer() -> Selector:
    """The columns of unsigned integers."""
    return _of_types(*UNSIGNED_TYPES)


def float() -> Selector:
    """The columns of floats."""
    return _of_types(*FLOAT_TYPES)


def decimal() -> Selector:
    """The columns of decimals."""
    return _of_types("DECIMAL")


def boolean() -> Selector:
    """The columns of booleans."""
    return _of_types("BOOLEAN")


def string() -> Selector:
    """The columns of strings."""
    return _of_types("VARCHAR")


def binary() -> Selector:
    """The columns of bytes."""
    return _of_types("BLOB")


def enum() -> Selector:
    """The columns of ordered categories."""
    return _of_types("ENUM")


def temporal() -> Selector:
    """The columns of dates, times, timestamps and durations."""
    return _of_types("DATE", "TIME", "TIMESTAMP", "DURATION", "INTERVAL")


def date() -> Selector:
    """The columns of dates."""
    return _of_types("DATE")


def time() -> Selector:
    """The columns of times of day."""
    return _of_types("TIME")


def datetime() -> Selector:
    """The columns of timestamps."""
    return _of_types("TIMESTAMP")


def duration() -> Selector:
    """The columns of durations and intervals."""
    return _of_types("DURATION", "INTERVAL")


def list() -> Selector:
    """The columns of lists."""
    return _of_types("LIST")


def struct() -> Selector:
    """The columns of structs."""
    return _of_types("STRUCT")


def map() -> Selector:
    """The columns of maps."""
    return _of_types("MAP")


def nested() -> Selector:
    """The columns of lists, structs, maps and unions."""
    return _of_types("LIST", "STRUCT", "MAP", "UNION")


globals()["__getattr__"] = explain_missing("selectors")
