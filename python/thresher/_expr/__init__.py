"""Expressions: what to compute from the columns of a DataFrame.

Each family of methods is a module, whose class extends that of the family before it.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Sequence
from typing import NoReturn, Self, cast

from thresher import _nodes
from thresher._arguments import columns_except, flattened, fold_case
from thresher._engine import Expression
from thresher._expr.lists import ListMethods
from thresher._expr.names import NameMethods
from thresher._expr.operand import FIELD_PLACEHOLDER, NAME_PLACEHOLDER, IntoColumns, Operand
from thresher._expr.selections import Selections
from thresher._expr.strings import StringMethods
from thresher._expr.structs import StructMethods
from thresher._expr.times import DateTimeMethods
from thresher._left_out import Explains
from thresher._nodes import Columns, Node, constant
from thresher._types import DataType, is_of_type, is_type
from thresher.errors import InvalidInputError

__all__ = [
    "Expr",
    "IntoColumns",
    "col",
    "into_columns",
    "lit",
    "named_column",
    "names_in",
    "operation",
    "sql_operand",
]


class Expr(Selections, Explains):
    """A computation on columns, as `col`, `lit` and `when` start one. It runs only as part of a DataFrame.

    Its column is named after the first column that it reads, unless `alias` names it.

    An operand that is not an expression is a constant. Operators give NULL for a NULL operand, except that
    `&` and `|` follow SQL's three-valued logic.

    `shift`, `diff`, `forward_fill` and the cumulative and rolling methods follow the order of the frame, or
    that of `over`, and stay within a partition or a group.
    """

    _owner = "Expr"

    @classmethod
    def _of(cls, node: Node, name: str | None, order: tuple[bool, bool | None] | None = None) -> Self:
        return cast(Self, Expr(node, name, order))

    @classmethod
    def _columns_named(cls, name: str) -> Self:
        return cast(Self, col(name))

    def __repr__(self) -> str:
        name = re.sub(f"[{NAME_PLACEHOLDER}{FIELD_PLACEHOLDER}]", "*", self._name or "literal")
        return f"<Expr {name!r}>"

    def __iter__(self) -> NoReturn:
        raise TypeError("An expression has no values until it runs")

    def __getitem__(self, key: int | str) -> Expr:
        """`list.get` for a position, and `struct.field` for a name."""
        return self.struct.field(key) if isinstance(key, str) else self.list.get(key)

    def exclude(self, *columns: object) -> Expr:
        """The same expression for several columns, without those of these names, patterns or types."""
        if "selector" not in self._node.kinds:
            raise InvalidInputError("exclude needs an expression for several columns, such as all()")

        def narrowed(selector: Node) -> Node:
            def pick(known: Columns) -> list[str]:
                unwanted = set(known) - set(columns_except(list(known), names_in(known, *columns)))
                return [
                    name
                    for name in selector.value(known)
                    if fold_case(name) not in set(map(fold_case, unwanted))
                ]

            return Node("selector", pick)

        return Expr(_nodes.replace(self._node, "selector", narrowed), self._name)

    # These properties come last, since `list` and `str` shadow the built-in types in the rest of the class.

    @property
    def name(self) -> NameMethods[Expr]:
        """Ways to change the name."""
        return NameMethods(self)

    @property
    def dt(self) -> DateTimeMethods[Expr]:
        """The methods of dates and times."""
        return DateTimeMethods(self)

    @property
    def struct(self) -> StructMethods[Expr]:
        """The methods of structs."""
        return StructMethods(self)

    @property
    def list(self) -> ListMethods[Expr]:
        """The methods of lists."""
        return ListMethods(self)

    @property
    def str(self) -> StringMethods[Expr]:
        """The methods of strings."""
        return StringMethods(self)


def names_in(columns: Columns, *items: object) -> list[str]:
    """The names that the items stand for: each is a name, a pattern such as "^a.*$", a type or a selector."""
    names: list[str] = []
    for item in flattened(*items):
        if isinstance(item, Operand) and item._node.kind in ("selector", "column"):
            names += item._node.value(columns) if item._node.kind == "selector" else [item._node.value[1]]
        elif is_type(item):
            names += [name for name, kind in columns.items() if is_of_type(kind, item)]
        elif not isinstance(item, str):
            raise TypeError(
                f"A column is chosen by its name, a pattern, a type or a selector, not by {item!r}"
            )
        elif _is_pattern(item) and item not in columns:
            names += [name for name in columns if item == "*" or re.search(item, name)]
        else:
            names.append(item)
    return names


def _is_pattern(name: str) -> bool:
    return name == "*" or (name.startswith("^") and name.endswith("$"))


def col(*names: DataType | Sequence[DataType]) -> Expr:
    """A column, by a name in which the case of ASCII letters does not matter.

    With several names, "*" for all, a pattern such as "^a.*$" or types, the expression around it is repeated
    for each of those columns.
    """
    listed = flattened(*names)
    if not listed or not all(isinstance(name, str) or is_type(name) for name in listed):
        raise TypeError(f"col takes the names of columns, or types, not {names!r}")
    if len(listed) == 1 and not is_type(listed[0]) and not _is_pattern(listed[0]):
        return named_column(listed[0])

    def pick(columns: Columns) -> list[str]:
        found = list(columns) if listed == ["*"] else names_in(columns, listed)
        return [name for name in columns if name in found] if is_type(listed[0]) else found

    return Expr(Node("selector", pick), NAME_PLACEHOLDER)


def named_column(name: str) -> Expr:
    return Expr(_nodes.column(name), name)


def lit(value: object, dtype: DataType | None = None) -> Expr:
    """A constant: None, a number, a string, bytes, a date, a time, a duration, a UUID, a list or a dict."""
    expr = value if isinstance(value, Expr) else Expr._operand(value)
    return expr if dtype is None else expr.cast(dtype)


def sql_operand(value: object) -> Expr:
    """As `lit`, but a `timedelta` is an INTERVAL, whose days are the calendar's."""
    return Expr(Node("leaf", constant(value)), None) if isinstance(value, datetime.timedelta) else lit(value)


def operation(make: Callable[..., Expression], *operands: object) -> Expr:
    """The expression that `make` builds from the operands, named after the first that has a name."""
    return Expr._combine("operation", make, *operands)


def into_columns(*items: IntoColumns | None, **named: object) -> list[Expr]:
    """A string is a column's name, a dict names what it holds, and any other value is a constant."""
    return Expr._columns(*items, named)
