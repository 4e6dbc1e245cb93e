"""What every family of methods builds on: a tree, its name, and the ways to combine them."""

from __future__ import annotations

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self, TypeAlias

from thresher import _nodes
from thresher._arguments import flattened
from thresher._engine import Expression
from thresher._expr import row_sets
from thresher._nodes import Aggregate, Kind, Node, constant
from thresher._result import Rows
from thresher.errors import InvalidInputError

#: Where columns are expected, a string is a column's name.
IntoColumns: TypeAlias = (
    "Operand | str | Sequence[Operand | str] | Iterator[Operand | str] | Mapping[str, Operand]"
)

#: In the name of an expression for several columns, this is replaced by the name of each column.
NAME_PLACEHOLDER = "\0"
#: The like for several fields of a struct.
FIELD_PLACEHOLDER = "\1"

#: Gives the name and the type of each column that selecting a node would make.
Probe: TypeAlias = Callable[[Node], list[tuple[str, str]]]


class Operand(ABC):
    """The base of `Expr`."""

    # This makes NumPy defer to the reflected operators, instead of applying one to each of its own items.
    __array_ufunc__ = None

    def __init__(self, node: Node, name: str | None, order: tuple[bool, bool | None] | None = None) -> None:
        self._node = node
        self._name = name
        self._order = order

    @classmethod
    @abstractmethod
    def _of(cls, node: Node, name: str | None, order: tuple[bool, bool | None] | None = None) -> Self:
        """An `Expr`."""

    @classmethod
    @abstractmethod
    def _columns_named(cls, name: str) -> Self:
        """`col(name)`."""

    def alias(self, name: str) -> Self:
        """The same under another name."""
        if not isinstance(name, str) or not name:
            raise InvalidInputError(f"A column's name must be a string that is not empty, not {name!r}")
        return self._of(_nodes.replace(self._node, "named", lambda node: node.children[0]), name)

    def pipe(self, function: Callable[..., Any], *args: object, **kwargs: object) -> Any:
        """`function(self, *args, **kwargs)`, for use in a chain of methods."""
        return function(self, *args, **kwargs)

    def asc(self, *, nulls_last: bool = True) -> Self:
        """A key for `sort` or `order_by` that ascends."""
        return self._of(self._node, self._name, (False, not nulls_last))

    def desc(self, *, nulls_last: bool = True) -> Self:
        """A key for `sort` or `order_by` that descends."""
        return self._of(self._node, self._name, (True, not nulls_last))

    @classmethod
    def _operand(cls, value: object) -> Self:
        """An expression as it is, and any other value as a constant."""
        if isinstance(value, Operand):
            return cls._of(value._node, value._name, value._order)
        if isinstance(value, Rows):
            raise TypeError("A DataFrame is no expression: end it with scalar()")
        syntax = constant(value)
        if isinstance(value, datetime.timedelta):
            syntax = syntax.cast("DURATION_NS" if getattr(value, "nanoseconds", 0) else "DURATION_US", False)
        return cls._of(Node("leaf", syntax), None)

    @classmethod
    def _column(cls, item: object) -> Self:
        """As `_operand`, but a string is a column's name."""
        return cls._columns_named(item) if isinstance(item, str) else cls._operand(item)

    @classmethod
    def _columns(cls, *items: object) -> list[Self]:
        """A string is a column's name, a dict names what it holds, and any other value is a constant."""

        columns: list[Self] = []
        for item in flattened(*items):
            if isinstance(item, dict):
                columns += [cls._column(each).alias(name) for name, each in item.items()]
            else:
                columns.append(cls._column(item))
        return columns

    @classmethod
    def _combine(cls, kind: Kind, value: object, *operands: object) -> Self:
        """A node over the operands, named after the first that has a name."""
        exprs = [cls._operand(operand) for operand in operands]
        name = next((expr._name for expr in exprs if expr._name is not None), None)
        return cls._of(row_sets.combine(kind, value, [expr._node for expr in exprs]), name)

    def _apply(self, make: Callable[..., Expression], *others: object) -> Self:
        """`make` builds the engine's syntax from that of this expression and of the other operands."""
        return self._combine("operation", make, self, *others)

    def _call(self, function: str, *arguments: object) -> Self:
        return self._apply(lambda *parts: Expression.call(function, parts), *arguments)

    def _call_reflected(self, function: str, left: object) -> Self:
        return self._apply(lambda right, left: Expression.call(function, [left, right]), left)

    def _compare(self, symbol: str, other: object) -> Self:
        return self._apply(lambda left, right: left.compare(symbol, right), other)

    def _cases(self, *parts: object) -> Self:
        """A CASE under this expression's name: conditions and their values by turns, and the last value."""
        choice = self._combine("operation", lambda *syntax: Expression.call("python choose", syntax), *parts)
        return self._of(choice._node, self._name)

    def _if_else(self, condition: Operand, value: object, otherwise: object = None) -> Self:
        return self._cases(condition, value, otherwise)

    def _or(self, other: object) -> Self:
        return self._call("python coalesce", other)

    def _by_type(self, make: Callable[[Self, str], Operand]) -> Self:
        """What `make` gives for this value and its SQL type, which only a verb knows."""

        def resolve(node: Node, probe: Probe) -> list[tuple[Node, str]]:
            return [(make(self._of(node, None), probe(node)[0][1])._node, "")]

        return self._combine("typed", resolve, self)

    def _aggregate(self, function: Aggregate, *arguments: object, counts_rows: bool = False) -> Self:
        """Calls `function` on these values and `arguments`, or on no argument if it `counts_rows`."""
        if self._node.kind == "exploded":
            others = [self._operand(each)._node for each in arguments]
            return self._of(
                row_sets.aggregate_of_list(function, row_sets.as_list(self._node), others), self._name
            )
        values, rows = row_sets.together([self._operand(each)._node for each in (self, *arguments)])
        values = [] if counts_rows else values
        node = (
            rows.holding(rows.window(function, values))
            if function.is_window
            else rows.aggregate(function, values)
        )
        return self._of(node, self._name)

    def _among_equals(self, function: Aggregate) -> Self:
        """A window without arguments over the rows that have the same value."""
        value, rows = row_sets.split(self._node)
        return self._of(rows.holding(rows.window(function, partition=[value])), self._name)

    def _position(self) -> Self:
        """The place of each value, from 0."""
        rows = row_sets.split(self._node)[1]
        return self._of(rows.holding(rows.position()), self._name)._call("-", 1)

    def _size(self) -> Self:
        """The number of values, beside each of them."""
        rows = row_sets.split(self._node)[1]
        return self._of(rows.holding(rows.size()), self._name)


def _flag_per_key(flags: bool | Sequence[bool], count: int, name: str) -> Sequence[bool]:
    if isinstance(flags, Sequence) and len(flags) != count:
        raise InvalidInputError(f"There are {count} keys, but {name} has {len(flags)} values")
    return flags if isinstance(flags, Sequence) else [flags] * count


def sort_keys(
    keys: Sequence[Operand], descending: bool | Sequence[bool], nulls_last: bool | Sequence[bool] = True
) -> list[Node]:
    flags = zip(
        _flag_per_key(descending, len(keys), "descending"),
        _flag_per_key(nulls_last, len(keys), "nulls_last"),
        strict=True,
    )
    return [
        _nodes.sort_key(row_sets.aligned(key._node), *(key._order or (bool(down), not last)))
        for key, (down, last) in zip(keys, flags, strict=True)
    ]
