"""Methods that choose some of the values, or put them in another order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from thresher import _nodes
from thresher._arguments import in_range
from thresher._engine import Expression
from thresher._expr import row_sets
from thresher._expr.operand import IntoColumns, Operand, sort_keys
from thresher._expr.rolling import Rolling


class Selections(Rolling):
    """The methods of `Expr` that change the number or the order of its values.

    An aggregate takes just those values, and `agg` makes a list of them. In `select`, all the columns that
    are not single values must come to one length.
    """

    def filter(self, *conditions: Operand, **equalities: object) -> Self:
        """The values of the rows that meet all conditions: `col("x").filter(col("y") > 0).sum()`."""
        terms = [
            *self._columns(*conditions),
            *(self._columns_named(name) == value for name, value in equalities.items()),
        ]
        if not terms:
            raise TypeError("A condition is missing")
        return self._where(terms[0].and_(*terms[1:]))

    def drop_nulls(self) -> Self:
        """The values that are not NULL."""
        return self._where(self.is_not_null())

    def drop_nans(self) -> Self:
        """The values that are not NaN."""
        return self._where(self.is_nan().ne_missing(True))

    def unique(self, *, maintain_order: bool = False) -> Self:
        """The first of each set of equal values, in their order whatever `maintain_order` says."""
        return self._where(self.is_first_distinct())

    def unique_counts(self) -> Self:
        """How often each value of `unique` occurs."""
        return self._count_of_equals()._where(self.is_first_distinct())

    def value_counts(self, *, sort: bool = False, name: str | None = None, normalize: bool = False) -> Self:
        """A struct of each value and its count, or with `normalize` its share. `sort` orders by that."""
        count = self._count_of_equals()
        count = count / self._size() if normalize else count
        fields = [self._name or "literal", name or ("proportion" if normalize else "count")]
        pack = _nodes.Variadic(
            lambda names, parts: Expression.call("python struct_pack", parts, names), fields, False
        )
        pairs = self._combine("variadic", pack, self, count)._where(self.is_first_distinct())
        return pairs.sort_by(pairs._call("struct_extract", 2), descending=True) if sort else pairs

    def sort(self, *, descending: bool = False, nulls_last: bool = True) -> Self:
        """The values in order."""
        return self.sort_by(self, descending=descending, nulls_last=nulls_last)

    def sort_by(
        self,
        by: IntoColumns,
        *more_by: IntoColumns,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = True,
        maintain_order: bool = False,
    ) -> Self:
        """The values in the order of other columns. Ties keep their order, whatever `maintain_order` says."""
        keys = self._columns(by, *more_by)
        (value, *nodes), rows = row_sets.together([self._node, *(key._node for key in keys)])
        plain = [self._of(node, None, key._order) for node, key in zip(nodes, keys, strict=True)]
        order = (*sort_keys(plain, descending, nulls_last), *rows.order)
        return self._of(row_sets.RowSet(rows.conditions, order, rows.is_guarded).holding(value), self._name)

    def reverse(self) -> Self:
        """The values from the last to the first."""
        return self.sort_by(self._position(), descending=True)

    def slice(self, offset: int, length: int | None = None) -> Self:
        """At most `length` values from `offset` on, which counts from the end if it is negative."""
        place = self._position() - self._size() if offset < 0 else self._position()
        if length is None:
            return self._where(place >= offset)
        return self._where(place.is_between(offset, offset + in_range("length", length, 0) - 1))

    def head(self, n: int = 10) -> Self:
        """The first `n` values."""
        return self.slice(0, n)

    limit = head

    def tail(self, n: int = 10) -> Self:
        """The last `n` values."""
        return self.slice(-in_range("length", n, 0), n)

    def get(self, index: int | Operand, *, null_on_oob: bool = True) -> Self:
        """An aggregate: the value at a position from 0, or back from -1.

        If there is none it is NULL, or without `null_on_oob` an error.
        """
        place = self._position()
        return self._where((place == index) | (place - self._size() == index)).item(allow_empty=null_on_oob)

    def gather(self, indices: Sequence[int]) -> Self:
        """The values at these positions, from 0 or back from -1, with NULL where there is none."""
        values = self.implode()
        picked = [values._call("list_extract", index + (index >= 0)) for index in indices]
        chosen = (
            picked[0]._call("python list_value", *picked[1:]) if picked else values._call("list_slice", 1, 0)
        )
        return self._of(row_sets.exploded(chosen._node), self._name)

    def gather_every(self, n: int, offset: int = 0) -> Self:
        """One value in `n`, from `offset` on."""
        place = self._position() - in_range("offset", offset, 0)
        return self._where((place >= 0) & (place % in_range("step", n, 1)).eq(0))

    def top_k(self, k: int = 5) -> Self:
        """The `k` greatest values, the greatest first."""
        return self.sort(descending=True).head(k)

    def bottom_k(self, k: int = 5) -> Self:
        """The `k` least values, the least first."""
        return self.sort().head(k)

    def top_k_by(self, by: IntoColumns, k: int = 5, *, reverse: bool | Sequence[bool] = False) -> Self:
        """The values of the `k` rows whose `by` is greatest, or with `reverse` least."""
        return self.sort_by(by, descending=opposite(reverse)).head(k)

    def bottom_k_by(self, by: IntoColumns, k: int = 5, *, reverse: bool | Sequence[bool] = False) -> Self:
        """The values of the `k` rows whose `by` is least, or with `reverse` greatest."""
        return self.sort_by(by, descending=reverse).head(k)

    def arg_sort(self, *, descending: bool = False, nulls_last: bool = True) -> Self:
        """The positions of the values, from 0, in the order that sorts them."""
        return self._position().sort_by(self, descending=descending, nulls_last=nulls_last)

    def arg_true(self) -> Self:
        """The positions of the true values, from 0."""
        return self._position()._where(self)

    def arg_unique(self) -> Self:
        """The positions of the values of `unique`, from 0."""
        return self.is_first_distinct().arg_true()

    def explode(self, *, empty_as_null: bool = False, keep_nulls: bool = True) -> Self:
        """The lists' items. A NULL list gives NULL if `keep_nulls`, and an empty one if `empty_as_null`."""
        lists = self._if_else(self._call("len").eq(0), [None], self) if empty_as_null else self
        return self._of(row_sets.exploded((lists._or([None]) if keep_nulls else lists)._node), self._name)

    def set_sorted(self, *, descending: bool = False) -> Self:
        """The same. The engine finds out for itself whether values are in order."""
        return self


def opposite(flags: bool | Sequence[bool]) -> bool | list[bool]:
    return [not flag for flag in flags] if isinstance(flags, Sequence) else not flags
