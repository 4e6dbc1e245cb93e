"""Expressions whose values are not one for each row in the frame's order.

`filter`, `sort`, `head` and their like give a "rows" node: a value, with the conditions and the order of the
rows that count. `explode` gives an "exploded" node: a value of each item, and the list. Both stay at the
root of their tree, since an operation on one moves inside it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from thresher import _nodes
from thresher._engine import Expression
from thresher._nodes import Aggregate, Frame, Kind, Node, aggregate_node, is_per_row
from thresher.errors import InvalidInputError, NotSupportedError

#: What `element()` is: the parameter of the lambdas that `list.eval` and `list.filter` make.
ELEMENT_NAME = "list element"
ELEMENT = Node("leaf", Expression.column("", ELEMENT_NAME))
_ITEM_NAME = "exploded item"
ITEM = Node("leaf", Expression.column("", _ITEM_NAME))


@dataclass(frozen=True)
class RowSet:
    """Some of a group's rows, in an order. By default it is all of them, in the frame's order."""

    conditions: tuple[Node, ...] = ()
    order: tuple[Node, ...] = ()
    #: Whether the value was computed after the filter, and so must not see the other rows.
    is_guarded: bool = field(default=False, compare=False)

    def holding(self, value: Node) -> Node:
        if self == RowSet():
            return value
        return Node(
            "rows", self.is_guarded, [value, _nodes.group(*self.conditions), _nodes.group(*self.order)]
        )

    def aggregate(self, function: Aggregate, arguments: Sequence[Node]) -> Node:
        order = self.order if function.needs_order else ()
        return aggregate_node(function, self._guarded(arguments), self.conditions, order)

    def window(
        self,
        function: Aggregate,
        arguments: Sequence[Node] = (),
        partition: Sequence[Node] = (),
        order: Sequence[Node] = (),
    ) -> Node:
        """A window over these rows. The others make partitions of their own, whose results nobody reads."""
        keys = [*([_nodes.all_of(self.conditions)] if self.conditions else []), *self._guarded(partition)]
        order = [*order, *(self.order if function.needs_order else ())]
        parts = (self._guarded(arguments), (), keys, order)
        return Node("aggregate", function, [_nodes.group(*part) for part in parts])

    def position(self) -> Node:
        """The number of each row, from 1."""
        return self.window(Aggregate("row_number", needs_order=True, is_positional=True))

    def size(self) -> Node:
        return self.window(Aggregate("count_star", is_broadcast=True))

    def _guarded(self, values: Sequence[Node]) -> list[Node]:
        if not self.is_guarded or not self.conditions:
            return list(values)
        condition = _nodes.all_of(self.conditions)
        return [
            Node("operation", _only_if, [condition, each]) if is_per_row(each) else each for each in values
        ]


def _only_if(condition: Expression, value: Expression) -> Expression:
    return Expression.call("python choose", [condition, value, _nodes.constant(None)])


def split(node: Node) -> tuple[Node, RowSet]:
    """The value for each row, and the rows that count."""
    if node.kind == "exploded":
        raise NotSupportedError(
            "Not supported: this method of exploded lists or of a range. Select them first, or use .list"
        )
    if node.kind != "rows":
        return node, RowSet()
    value, conditions, order = node.children
    return value, RowSet(conditions.children, order.children, node.value)


def aligned(node: Node) -> Node:
    """The same values as an ordinary column. They may have another order, but must be as many as the rows."""
    if node.kind not in ("rows", "exploded"):
        return node
    if node.kind == "exploded" or node.children[1].children:
        raise InvalidInputError(
            "An expression that changes the number of rows, as filter, head and unique do, cannot be used "
            "here: end it with an aggregate, or select it alone"
        )
    value, rows = split(node)
    nth = Aggregate("nth_value", needs_order=True, is_positional=True, frame=Frame.of_rows(None, None))
    return rows.window(nth, [value, RowSet().position()])


def together(nodes: Sequence[Node]) -> tuple[list[Node], RowSet]:
    """The values of operands, and the rows that they share."""
    if not any(node.kind in ("rows", "exploded") for node in nodes):
        return list(nodes), RowSet()
    sets = [split(node)[1] for node in nodes if node.kind in ("rows", "exploded") or is_per_row(node)]
    if len(set(sets)) > 1:
        return [aligned(node) for node in nodes], RowSet()
    return [split(node)[0] for node in nodes], replace(sets[0], is_guarded=any(s.is_guarded for s in sets))


def combine(kind: Kind, value: object, operands: Sequence[Node]) -> Node:
    """A node that is computed for each value of its operands."""
    lists = {node.children[1] for node in operands if node.kind == "exploded"}
    if len(lists) == 1 and not any(is_per_row(node) for node in operands if node.kind != "exploded"):
        items = [node.children[0] if node.kind == "exploded" else node for node in operands]
        return Node("exploded", None, [Node(kind, value, items), *lists])
    values, rows = together(operands)
    return replace(rows, is_guarded=True).holding(Node(kind, value, values))


def exploded(lists: Node) -> Node:
    if lists.kind in ("rows", "exploded"):
        lists = Node("operation", _flattened, [as_list(lists)])
    return Node("exploded", None, [ITEM, lists])


def lists_of(node: Node) -> Node:
    """The lists whose items an "exploded" node gives."""
    item, lists = node.children
    return lists if item is ITEM else Node("operation", _transformed, [lists, item])


def as_list(node: Node) -> Node:
    """An aggregate that is the list of all the node's values."""
    if node.kind == "exploded":
        lists = lists_of(node)
        return Node("operation", _flattened, [as_list(lists)]) if is_per_row(node.children[1]) else lists
    value, rows = split(node)
    return Node("operation", _empty_for_null, [rows.aggregate(Aggregate("list", needs_order=True), [value])])


def reads_element(node: Node) -> bool:
    """Whether `element()` is in it, outside the lambda that gives it a value."""

    def visit(each: Node, children: list[bool]) -> bool:
        return each is ELEMENT or any(children[:1] if isinstance(each.value, ElementLambda) else children)

    return _nodes.fold(node, visit)


@dataclass(frozen=True)
class ElementLambda:
    """The operation that calls a function with a list and a lambda of `element()`."""

    function: str

    def __call__(self, lists: Expression, body: Expression) -> Expression:
        return Expression.call(self.function, [lists, body.as_lambda(ELEMENT_NAME)])


def filtered_items(node: Node, condition: Node) -> Node | None:
    """An "exploded" node without the items that fail a condition on them. None if it is not one on them."""
    if (
        node.kind != "exploded"
        or condition.kind != "exploded"
        or node.children[1] is not condition.children[1]
    ):
        return None
    return Node(
        "exploded",
        None,
        [node.children[0], Node("operation", _filtered, [node.children[1], condition.children[0]])],
    )


def aggregate_of_list(function: Aggregate, items: Node, arguments: Sequence[Node] = ()) -> Node:
    """What an aggregate gives for the items of a list."""

    def make(values: Expression, *rest: Expression) -> Expression:
        name = function.name.removeprefix("python ")
        values = Expression.call("python list_distinct", [values]) if function.distinct else values
        if name in ("count_star", "list"):
            return values if name == "list" else Expression.call("len", [values])
        if name in ("min", "max", "avg", "median", "first", "last") and not rest:
            return Expression.call(f"python list_{name}", [values])
        return Expression.call("list_aggregate", [values, _nodes.constant(name), *rest])

    # A list's extremes skip NaN.
    if function.is_window or function.name in ("python min", "max"):
        raise NotSupportedError("Not supported: this method of a list's items. Explode the frame first")
    return Node("operation", make, [items, *arguments])


def _filtered(lists: Expression, condition: Expression) -> Expression:
    return Expression.call("list_filter", [lists, condition.as_lambda(_ITEM_NAME)])


def _transformed(lists: Expression, item: Expression) -> Expression:
    return Expression.call("list_transform", [lists, item.as_lambda(_ITEM_NAME)])


def _flattened(lists: Expression) -> Expression:
    return Expression.call("python flatten", [lists])


def _empty_for_null(items: Expression) -> Expression:
    return Expression.call("python coalesce", [items, _nodes.constant([])])
