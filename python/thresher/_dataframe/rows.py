"""The verbs that choose rows, and order them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Self

from thresher import (
    _functions,
    _nodes,
    _reshaping,
    _verbs,
    selectors,
)
from thresher._arguments import Names, in_range
from thresher._dataframe.columns import ColumnVerbs
from thresher._expr import Expr, IntoColumns, into_columns
from thresher._expr.selections import opposite
from thresher._select_list import column_items
from thresher._windows import ROW_NUMBER_COLUMN, with_row_numbers


class RowVerbs(ColumnVerbs):
    """The verbs of `DataFrame` for rows."""

    def filter(self, *conditions: Expr | str, **equalities: object) -> Self:
        """The rows that meet all conditions. A string is a condition in SQL, and `x=1` an equality."""
        return self._with_query(_verbs.filter_rows(self._query, _functions.all_of(conditions, equalities)))

    where = filter

    def remove(self, *conditions: Expr | str, **equalities: object) -> Self:
        """The rows that `filter` drops."""
        return self.filter(_functions.all_of(conditions, equalities).ne_missing(True))

    def drop_nulls(self, subset: Names | Expr | None = None) -> Self:
        """The rows that have no NULL, or none in the columns of `subset`."""
        return self.filter(*(key.is_not_null() for key in into_columns("*" if subset is None else subset)))

    def drop_nans(self, subset: Names | Expr | None = None) -> Self:
        """The rows that have no NaN, or none in the columns of `subset`."""
        floats = selectors.float() & selectors.by_name(self._names("*" if subset is None else subset))
        return self.filter(floats.is_nan().ne_missing(True))

    def sort(
        self,
        by: IntoColumns,
        *more_by: IntoColumns,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = True,
        maintain_order: bool = False,
    ) -> Self:
        """The rows in the order of the keys. Each option is for all keys, or has a value for each.

        Rows that tie come in any order, unless `maintain_order`.
        """
        return self._with_query(
            _verbs.sort(self._query, into_columns(by, *more_by), descending, nulls_last, maintain_order)
        )

    def top_k(self, k: int, *, by: IntoColumns, reverse: bool | Sequence[bool] = False) -> Self:
        """The `k` rows whose keys are greatest, or with `reverse` least, in that order."""
        return self.sort(by, descending=opposite(reverse)).limit(k)

    def bottom_k(self, k: int, *, by: IntoColumns, reverse: bool | Sequence[bool] = False) -> Self:
        """The `k` rows whose keys are least, or with `reverse` greatest, in that order."""
        return self.sort(by, descending=reverse).limit(k)

    def reverse(self) -> Self:
        """The rows from the last to the first."""
        last_first = [_nodes.sort_key(_nodes.column(ROW_NUMBER_COLUMN), True)]
        columns = column_items(self._query.input_names())
        return self._with_query(with_row_numbers(self._query).select(columns, order=last_first))

    def limit(self, n: int, offset: int = 0) -> Self:
        """The first `n` rows after `offset`."""
        if preview := self._pending_preview():
            return self._of_preview(
                _verbs.limit(preview, n, offset), lambda: _verbs.limit(self._query, n, offset)
            )
        return self._with_query(_verbs.limit(self._query, n, offset))

    def head(self, n: int = 5) -> Self:
        """The first `n` rows."""
        return self.limit(n)

    def tail(self, n: int = 5) -> Self:
        """The last `n` rows."""
        return self.reverse().limit(n).reverse()

    def slice(self, offset: int, length: int | None = None) -> Self:
        """At most `length` rows from `offset` on, which counts from the end if it is negative."""
        if offset < 0:
            last = self.reverse().slice(0, -offset)
            return last.slice(
                0 if length is None else max(-offset - in_range("length", length, 0), 0)
            ).reverse()
        return self.limit(2**62 if length is None else length, offset)

    def first(self) -> Self:
        """The first row."""
        return self.limit(1)

    def last(self) -> Self:
        """The last row."""
        return self.tail(1)

    def clear(self) -> Self:
        """No rows."""
        return self.limit(0)

    def gather_every(self, n: int, offset: int = 0) -> Self:
        """One row in `n`, from `offset` on."""
        return self.slice(in_range("offset", offset, 0)).filter(
            _functions.row_index() % in_range("step", n, 1) == 0
        )

    def distinct(
        self,
        subset: Names | Expr | None = None,
        *more: str,
        keep: Literal["any", "first", "last", "none"] = "any",
        maintain_order: bool = False,
    ) -> Self:
        """One of each set of rows that are equal, or are equal in `subset`.

        With `keep` it is the first or the last of them, or none if there are several. With that or
        `maintain_order`, the result keeps the rows' order.
        """
        names = None if subset is None else self._names(subset, more)
        return self._with_query(
            _verbs.distinct(self._query, names, "first" if keep == "any" and maintain_order else keep)
        )

    unique = distinct

    def sample(self, n: int | None = None, *, fraction: float | None = None, seed: int | None = None) -> Self:
        """`n` rows chosen at random, or about a `fraction` of them. The same `seed` chooses the same rows."""
        return self._with_query(_verbs.sample(self._query, n, fraction, seed))

    def explode(self, *columns: Names | Expr, empty_as_null: bool = True, keep_nulls: bool = True) -> Self:
        """A row for each item of the lists, side by side. The lists of a row must be equally long.

        An empty list gives one row, of NULL, if `empty_as_null`, and a NULL list does if `keep_nulls`.
        """
        return self._with_query(
            _reshaping.explode(
                self._query, self._names(*columns), empty_as_null=empty_as_null, keep_nulls=keep_nulls
            )
        )
