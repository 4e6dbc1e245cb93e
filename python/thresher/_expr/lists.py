"""The methods of `expr.list`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from thresher import _nodes
from thresher._arguments import in_range, slice_bounds
from thresher._engine import Expression
from thresher._expr import row_sets
from thresher._expr.namespace import E, Namespace
from thresher._expr.operand import Operand
from thresher._expr.structs import packed
from thresher._nodes import Node
from thresher.errors import NotSupportedError

#: The parameter of the lambdas of methods other than `eval`, within which `element()` keeps its meaning.
_ITEM = "list item"


def for_each(function: str, lists: E, make: Callable[[E], Operand]) -> E:
    """`list_transform` or `list_filter`, with what `make` gives for an item."""
    body = make(lists._of(Node("leaf", Expression.column("", _ITEM)), None))
    return lists._apply(lambda items, each: Expression.call(function, [items, each.as_lambda(_ITEM)]), body)


class ListMethods(Namespace[E]):
    """Positions count from 0, or back from -1."""

    _owner = "Expr.list"

    def len(self) -> E:
        """The number of items."""
        return self._expr._call("len")

    def sum(self) -> E:
        """The sum of the items."""
        return self._expr._call("list_sum")

    def mean(self) -> E:
        """The mean of the items."""
        return self._expr._call("python list_avg")

    def min(self) -> E:
        """The least item, which is NaN only if all are."""
        return self._expr._call("python list_min")

    def max(self) -> E:
        """The greatest item, which is NaN only if all are."""
        return self._expr._call("python list_max")

    def median(self) -> E:
        """The middle item."""
        return self._expr._call("python list_median")

    def std(self) -> E:
        """The sample's standard deviation."""
        return self._expr._call("list_stddev_samp")

    def var(self) -> E:
        """The sample's variance."""
        return self._expr._call("list_var_samp")

    def first(self) -> E:
        """The first item."""
        return self._expr._call("python list_first")

    def last(self) -> E:
        """The last item."""
        return self._expr._call("python list_last")

    def reverse(self) -> E:
        """Backwards."""
        return self._expr._call("python list_reverse")

    def any(self) -> E:
        """Whether any item is true."""
        return self.contains(True)

    def all(self) -> E:
        """Whether no item is false."""
        return ~self.contains(False)

    def unique(self, *, maintain_order: bool = False) -> E:
        """Without repeats, in any order unless `maintain_order`. NULL is an item like any other."""
        distinct = self._expr._call("python list_distinct")
        items = self._expr._if_else(self.contains(None), distinct._call("python list_append", None), distinct)
        if not maintain_order:
            return items
        places = for_each("list_transform", items, lambda item: self._expr._call("list_position", item))
        return self._expr._call("python list_select", places._call("list_sort"))

    def n_unique(self) -> E:
        """The number of different items, of which NULL is one."""
        return self.unique()._call("len")

    def count_matches(self, element: object) -> E:
        """The number of such items."""
        return for_each("list_filter", self._expr, lambda item: item.eq_missing(element))._call("len")

    def arg_min(self) -> E:
        """The position of the first least item."""
        return self._position_of(self.min())

    def arg_max(self) -> E:
        """The position of the first greatest item."""
        return self._position_of(self.max())

    def _position_of(self, item: E) -> E:
        return self._expr._if_else(item.is_not_null(), self._expr._call("list_position", item) - 1)

    def get(self, index: int | Operand, *, null_on_oob: bool = True) -> E:
        """The item at a position. If there is none it is NULL, or without `null_on_oob` an error."""
        place = self._expr._operand(index)
        item = self._expr._call(
            "list_extract", index + (index >= 0) if isinstance(index, int) else place + (place >= 0).cast(int)
        )
        if null_on_oob:
            return item
        problem = self._expr._operand("The position is outside the list")._call("error")
        return self._expr._if_else((place >= self.len()) | (place < -self.len()), problem, item)

    def gather(self, indices: Sequence[int] | Operand, *, null_on_oob: bool = True) -> E:
        """The items at a list of positions, each as by `get`."""
        places = self._expr._operand(indices if isinstance(indices, Operand) else list(indices))
        items = for_each("list_transform", places, lambda place: self.get(place, null_on_oob=null_on_oob))
        return self._expr._if_else(self._expr.is_not_null(), items)

    def gather_every(self, n: int, offset: int = 0) -> E:
        """One item in `n`, from `offset` on."""
        return self._expr._call(
            "python list_slice", in_range("offset", offset, 0) + 1, -1, in_range("step", n, 1)
        )

    def contains(self, item: object) -> E:
        """Whether it has the item, which may be NULL."""
        return self._expr._if_else(
            self._expr.is_not_null(), self._expr._call("list_position", item).is_not_null()
        )

    def slice(self, offset: int, length: int | None = None) -> E:
        """At most `length` items from `offset` on."""
        return self._expr._call("python list_slice", *slice_bounds(offset, length))

    def head(self, n: int = 5) -> E:
        """The first `n` items."""
        return self.slice(0, n)

    def tail(self, n: int = 5) -> E:
        """The last `n` items."""
        return self.slice(-in_range("length", n, 0), n)

    def drop_nulls(self) -> E:
        """The items that are not NULL."""
        return for_each("list_filter", self._expr, lambda item: item.is_not_null())

    def shift(self, n: int = 1) -> E:
        """With each item `n` places later, and NULL in the places that are left."""
        return self._by_place(lambda place: self._earlier(place, n))

    def diff(self, n: int = 1) -> E:
        """The change of each item since `n` places earlier."""
        return self._by_place(lambda place: self._earlier(place, 0) - self._earlier(place, n))

    def _by_place(self, make: Callable[[E], E]) -> E:
        """What `make` gives for each place, from 1."""
        return for_each("list_transform", self.len()._call_reflected("generate_series", 1), make)

    def _earlier(self, place: E, n: int) -> E:
        return self._expr._if_else(place > n, self._expr._call("list_extract", place - n))

    def sort(self, *, descending: bool = False, nulls_last: bool = True) -> E:
        """The items in order."""
        return self._expr._call(
            "python list_sort", "DESC" if descending else "ASC", "NULLS LAST" if nulls_last else "NULLS FIRST"
        )

    def concat(self, other: object) -> E:
        """The items of both, or NULL if either is."""
        return self._expr._call("python list_concat", other)

    def set_union(self, other: object) -> E:
        """The items of either list, once each."""
        return ListMethods(self.concat(self._expr._column(other))).unique(maintain_order=True)

    def set_intersection(self, other: object) -> E:
        """The items that both lists have, once each."""
        return self._items_by_presence(self._expr._column(other), True)

    def set_difference(self, other: object) -> E:
        """The items that the other list lacks, once each."""
        return self._items_by_presence(self._expr._column(other), False)

    def set_symmetric_difference(self, other: object) -> E:
        """The items that just one of the lists has, once each."""
        theirs = ListMethods(self._expr._column(other)).set_difference(self._expr)
        return ListMethods(self.set_difference(other)).concat(theirs)

    def _items_by_presence(self, other: E, is_present: bool) -> E:
        distinct = self.unique(maintain_order=True)
        kept = for_each(
            "list_filter", distinct, lambda item: ListMethods(other).contains(item).eq(is_present)
        )
        return self._expr._if_else(other.is_not_null(), kept)

    def join(self, separator: str, *, ignore_nulls: bool = True) -> E:
        """The items as one string. A NULL among them is left out, or without `ignore_nulls` gives NULL."""
        has_text = self._expr.is_not_null() if ignore_nulls else ~self.contains(None)
        return self._expr._if_else(has_text, self._expr._call("array_to_string", separator)._or(""))

    def to_struct(self, fields: Sequence[str]) -> E:
        """A struct of the first items, under these names."""
        struct = packed(list(fields), [self.get(place) for place in range(len(fields))])
        return self._expr._if_else(self._expr.is_not_null(), struct)

    def explode(self, *, empty_as_null: bool = False, keep_nulls: bool = True) -> E:
        """As `Expr.explode`."""
        return self._expr.explode(empty_as_null=empty_as_null, keep_nulls=keep_nulls)

    def eval(self, expr: Operand) -> E:
        """The value of an expression for each item, which is `element()` in it. Aggregates take all items."""
        value, rows = row_sets.split(expr._node)
        if _aggregates_items(value):
            return self._expr._if_else(self._expr.is_not_null(), self.agg(expr)._call("python list_value"))
        if rows.order:
            raise NotSupportedError("Not supported: a sort of element(). Use list.sort")
        return self._for_each("list_transform", self._passing(rows.conditions), value)

    def agg(self, expr: Operand) -> E:
        """As `eval`, but an aggregate of `element()` gives its value, and not a list of that."""
        if not _aggregates_items(expr._node):
            return self.eval(expr)
        return self._expr._if_else(
            self._expr.is_not_null(), self._expr._of(self._with_totals(expr._node), None)
        )

    def filter(self, predicate: Operand) -> E:
        """The items, as `element()`, for which the predicate is true."""
        return self._passing([predicate._node])

    def _passing(self, conditions: Sequence[Node]) -> E:
        lists = self._expr
        for condition in conditions:
            lists = self._for_each("list_filter", lists, condition)
        return lists

    def _for_each(self, function: str, lists: E, body: Node) -> E:
        return lists._apply(row_sets.ElementLambda(function), lists._of(self._with_totals(body), None))

    def _with_totals(self, body: Node) -> Node:
        """With a function of the list in place of each aggregate of `element()`."""

        def of_list(call: Node) -> Node:
            if not row_sets.reads_element(call):
                return call
            arguments, conditions, _, order = call.children
            if order.children and not call.value.is_window:
                raise NotSupportedError("Not supported: a sort of element(). Use list.sort")
            value, *others = arguments.children or [row_sets.ELEMENT]
            items = self._for_each("list_transform", self._passing(conditions.children), value)
            return row_sets.aggregate_of_list(call.value, items._node, others)

        return _nodes.replace_outermost(body, "aggregate", of_list)


def _aggregates_items(node: Node) -> bool:
    """Whether it reads `element()`, and only within aggregates."""
    outside = _nodes.replace_outermost(
        node, "aggregate", lambda call: call if call.value.is_window else _nodes.group()
    )
    return row_sets.reads_element(node) and not row_sets.reads_element(outside)
