"""The expression tree under an `Expr`, and its translation to the engine's syntax tree."""

from __future__ import annotations

import dataclasses
import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

from thresher import _engine
from thresher._engine import Expression
from thresher.errors import InvalidInputError

T = TypeVar("T")

Kind = Literal[
    "column",  # Its value is the table's alias, which may be empty, and the column's name.
    "selector",  # Stands for several columns. Its value is a function that picks them from `Columns`.
    "typed",  # Its value is a function that gives the nodes which replace it, once types are known.
    "named",  # Stands for its child. Its value is a function that changes the name of the column.
    "rows",  # With the next, see `row_sets`.
    "exploded",
    "leaf",  # Its value is an `Expression`.
    "sql",  # Its value is an `Expression` parsed from SQL text, so the columns that it reads are unknown.
    "operation",  # Its value is a function from the `Expression` of each child to an `Expression`.
    "variadic",  # Its value is a `Variadic`. A selector among its children expands into several arguments.
    "chain",  # Its value is an operator that takes any number of operands.
    "subquery",  # Its value is a `Subquery`. With a child it is `child IN (...)`, and otherwise a scalar.
    "aggregate",  # Its value is an `Aggregate`. Its children are groups: arguments, filter, partition, order.
    "group",  # A list of nodes, with no value.
    "sort key",  # Its value is whether it descends, and whether NULLs go first.
]

#: The SQL type of each column, by its name.
Columns: TypeAlias = Mapping[str, str]

#: A subexpression is copied for each use, so a short program can build an exponentially large tree.
_MAX_NODES = 1_000_000


class Subquery(Protocol):
    """What an expression needs of a query that it contains."""

    height: int

    def as_select(self) -> _engine.Select: ...


class Node:
    """An immutable tree node. Trees can be as deep as SQL allows, so no function here recurses on them."""

    __slots__ = ("children", "height", "kind", "kinds", "size", "value")

    def __init__(self, kind: Kind, value: Any = None, children: Sequence[Node] = ()) -> None:
        self.kind = kind
        self.value = value
        self.children = tuple(children)
        #: The kinds of this node and of all its descendants.
        self.kinds: set[Kind] = {kind}
        self.size: int = 1
        self.height: int = 1
        for child in children:
            self.kinds |= child.kinds
            self.size += child.size
            self.height = max(self.height, child.height + 1)
        if kind == "subquery":
            self.height += value.height
        if self.height > _engine.most_levels:
            raise InvalidInputError(f"An expression may nest at most {_engine.most_levels} levels deep")
        if self.size > _MAX_NODES:
            raise InvalidInputError(
                f"An expression may have at most {_MAX_NODES} parts: give those that it repeats "
                "a column of their own, with with_columns"
            )

    def with_children(self, children: Sequence[Node]) -> Node:
        return self if tuple(children) == self.children else Node(self.kind, self.value, children)


class Frame(NamedTuple):
    """The rows that a window function reads for each row."""

    unit: Literal["rows", "range"]
    start: _engine.FrameBound
    end: _engine.FrameBound

    @staticmethod
    def of_rows(first: int | None, last: int | None) -> Frame:
        """The bounds count from the current row. None is the start or the end of the partition."""

        def bound(offset: int | None, side: str) -> _engine.FrameBound:
            if not offset:
                return f"unbounded {side}" if offset is None else "current row", None
            return "preceding" if offset < 0 else "following", constant(abs(offset))

        return Frame("rows", bound(first, "preceding"), bound(last, "following"))


@dataclasses.dataclass(frozen=True)
class Aggregate:
    """An aggregate or window function, with the options of its call."""

    name: str
    distinct: bool = False
    #: Whether the result depends on the order of the rows, which is the frame's unless another is given.
    needs_order: bool = False
    #: Whether rows that tie in a given order are peers, as in SQL, and not in the frame's order.
    has_peers: bool = False
    #: Whether it gives each row a value from its position in the order, as a rank or a running sum does.
    is_positional: bool = False
    frame: Frame | None = None
    ignores_nulls: bool = False
    #: Whether every row gets its group's result.
    is_broadcast: bool = False

    @property
    def is_window(self) -> bool:
        return self.is_positional or self.is_broadcast

    def broadcast(self) -> Aggregate:
        return dataclasses.replace(self, is_broadcast=True)


@dataclasses.dataclass(frozen=True)
class Variadic:
    """A function of any number of columns, such as `coalesce`, with the name of each argument."""

    make: Callable[[Sequence[str], Sequence[Expression]], Expression]
    names: Sequence[str]
    #: Whether a selector gives it several arguments. If not, the whole call is repeated for each column.
    gathers: bool = True


def column(name: str, table: str = "") -> Node:
    return Node("column", (table, name))


def constant(value: object) -> Expression:
    zone = value.tzinfo if isinstance(value, datetime.datetime) else None
    zone_name = getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"
    return Expression.constant((value,), ascii(value), "" if zone is None else zone_name)


def aggregate_node(
    function: Aggregate,
    arguments: Sequence[Node],
    conditions: Sequence[Node] = (),
    order: Sequence[Node] = (),
) -> Node:
    return Node("aggregate", function, [group(*part) for part in (arguments, conditions, (), order)])


def group(*nodes: Node) -> Node:
    return Node("group", None, nodes)


def all_of(terms: Sequence[Node]) -> Node:
    return Node("operation", _conjunction, terms)


def _conjunction(*terms: Expression) -> Expression:
    return Expression.all(terms)


def in_subquery(value: Node, rows: Subquery) -> Node:
    """`value IN (rows)`. Unlike in SQL, a NULL value gives NULL even if there are no rows."""
    return Node("operation", _null_for_null, [value, Node("subquery", rows, [value])])


def _null_for_null(value: Expression, result: Expression) -> Expression:
    return Expression.call("if", [value.is_null(), Expression.constant((None,), "NULL", ""), result])


def as_filter(condition: Node) -> Node:
    """Drops the NULL check of `in_subquery`, which a filter does not need, so that IN can be a semi join."""
    if "subquery" not in condition.kinds:
        return condition
    if condition.value is _null_for_null:
        return condition.children[1]
    if condition.value is _conjunction or (condition.kind == "chain" and condition.value == "python &"):
        return condition.with_children([as_filter(term) for term in condition.children])
    return condition


def sort_key(node: Node, descending: bool = False, nulls_first: bool | None = None) -> Node:
    return Node("sort key", (descending, nulls_first), [node])


def fold(
    root: Node, visit: Callable[[Node, list[T]], T], descends: Callable[[Node], bool] = lambda _: True
) -> T:
    """Calls `visit` bottom-up with each node and its children's results, and returns the root's result."""
    results: dict[Node, T] = {}
    pending = [root]
    while pending:
        node = pending[-1]
        children = node.children if descends(node) else ()
        if waiting := [child for child in reversed(children) if child not in results]:
            pending += waiting
        elif pending.pop() not in results:
            results[node] = visit(node, [results[child] for child in children])
    return results[root]


def replace(root: Node, kind: Kind, change: Callable[[Node], Node]) -> Node:
    """The tree with `change` applied to each node of this kind, bottom-up."""

    def visit(node: Node, children: list[Node]) -> Node:
        rebuilt = node.with_children(children)
        return change(rebuilt) if node.kind == kind else rebuilt

    return fold(root, visit) if kind in root.kinds else root


def replace_outermost(root: Node, kind: Kind, change: Callable[[Node], Node]) -> Node:
    """As `replace`, but leaves the nodes below one of this kind as they are."""

    def visit(node: Node, children: list[Node]) -> Node:
        return change(node) if node.kind == kind else node.with_children(children)

    return fold(root, visit, lambda node: node.kind != kind)


def is_per_row(root: Node) -> bool:
    """Whether the expression has a value for each row, unlike an aggregate or a constant."""

    def visit(node: Node, children: list[bool]) -> bool:
        if node.kind == "aggregate":
            return bool(node.value.is_window)
        return node.kind in ("column", "selector", "rows", "exploded") or any(children)

    return fold(root, visit, lambda node: node.kind != "aggregate")


def find(root: Node, kind: Kind) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.kind == kind:
            yield node
        pending += [child for child in node.children if kind in child.kinds]


def syntax_of(root: Node) -> Any:
    """The engine's syntax for a tree: an `Expression`, or a list for a group, or a tuple for a sort key."""
    return fold(root, _syntax) if root.children else _syntax(root, [])


def _syntax(node: Node, parts: list[Any]) -> Any:
    match node.kind:
        case "column":
            return Expression.column(*node.value)
        case "leaf" | "sql":
            return node.value
        case "operation":
            return node.value(*parts)
        case "variadic":
            return node.value.make(node.value.names, parts)
        case "chain":
            return Expression.call(node.value, parts)
        case "subquery":
            return (
                parts[0].is_in(node.value.as_select()) if parts else Expression.scalar(node.value.as_select())
            )
        case "aggregate":
            return _aggregate_syntax(node.value, *parts)
        case "group":
            return parts
        case "sort key":
            return (parts[0], *node.value)
        case "selector":
            raise InvalidInputError("An expression for several columns cannot be used here")
        case "named":
            return parts[0]
        case "typed" | "rows" | "exploded":
            raise InvalidInputError("This expression cannot be used here: make it a column first")


def _aggregate_syntax(
    function: Aggregate,
    arguments: list[Expression],
    conditions: list[Expression],
    partition: list[Expression],
    order: list[_engine.SortKey],
) -> Expression:
    call = Expression.call(
        function.name,
        arguments,
        distinct=function.distinct,
        filter=Expression.all(conditions) if conditions else None,
        order=[] if function.is_positional else order,
    )
    if not function.is_window:
        return call
    order = order if function.is_positional else []
    return call.over(partition, order, function.frame, function.ignores_nulls)
