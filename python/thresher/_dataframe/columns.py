"""The verbs that change the columns and keep the rows."""

from __future__ import annotations

import datetime
import decimal
from collections.abc import Callable, Mapping
from typing import Any, Self

from thresher import (
    _reshaping,
    _verbs,
    selectors,
)
from thresher._arguments import Names, fold_case
from thresher._dataframe.base import Base
from thresher._expr import Expr, IntoColumns, col, into_columns, lit, named_column
from thresher._expr.sequences import FillStrategy
from thresher._types import NUMERIC_TYPES, DataType
from thresher.errors import InvalidInputError

#: For each type of Python, the starts of the SQL types that `fill_null` fills with such a value.
_FILLED_TYPES: dict[type | tuple[type, ...], tuple[str, ...]] = {
    bool: ("BOOLEAN",),
    (int, float, decimal.Decimal): NUMERIC_TYPES,
    str: ("VARCHAR", "ENUM"),
    datetime.datetime: ("TIMESTAMP",),
    datetime.date: ("DATE",),
    datetime.time: ("TIME",),
    datetime.timedelta: ("DURATION",),
}


class ColumnVerbs(Base):
    """The verbs of `DataFrame` for columns."""

    def select(self, *columns: IntoColumns, **named: object) -> Self:
        """These columns alone. If all are aggregates the result is one row; otherwise each row gets those."""
        return self._with_query(_verbs.select(self._query, into_columns(*columns, **named)))

    def with_columns(self, *columns: IntoColumns, **named: object) -> Self:
        """With these columns added, or in the places of those of their names. All read the old columns."""
        return self._with_query(_verbs.with_columns(self._query, into_columns(*columns, **named)))

    select_seq = select
    with_columns_seq = with_columns

    def with_column(self, name: str, expr: Expr) -> Self:
        """`with_columns` for one."""
        return self.with_columns(lit(expr).alias(name))

    def with_row_index(self, name: str = "index", offset: int = 0) -> Self:
        """With a first column that numbers the rows from `offset`."""
        return self._with_query(_verbs.with_row_index(self._query, name, offset))

    def drop(self, *columns: Names | Expr, strict: bool = True) -> Self:
        """Without these columns. Unless `strict`, it is no error if one is missing."""
        names = [
            name for name in self._names(*columns) if strict or fold_case(name) in self._query.folded_names
        ]
        return self._with_query(_verbs.drop(self._query, names))

    def rename(self, mapping: Mapping[str, str] | Callable[[str], str], *, strict: bool = True) -> Self:
        """With the columns under new names: a dict from old to new, or a function of each old one."""
        if isinstance(mapping, Mapping) and not strict:
            mapping = {old: new for old, new in mapping.items() if fold_case(old) in self._query.folded_names}
        return self._with_query(_verbs.rename(self._query, mapping))

    def cast(self, dtypes: Mapping[Any, DataType] | DataType, *, strict: bool = True) -> Self:
        """With all columns in one type, or by a dict those of each name, type or selector in another."""
        targets = dtypes if isinstance(dtypes, Mapping) else {"*": dtypes}
        return self.with_columns(
            [
                named_column(name).cast(dtype, strict=strict)
                for key, dtype in targets.items()
                for name in self._names(key)
            ]
        )

    def fill_null(
        self, value: object = None, strategy: FillStrategy | None = None, limit: int | None = None
    ) -> Self:
        """As `Expr.fill_null`, for each column whose type suits the value or the strategy."""
        if value is None and strategy is None:
            raise InvalidInputError("fill_null needs a value or a strategy")
        like = 0 if strategy in ("mean", "zero", "one") else value
        starts = next((starts for kind, starts in _FILLED_TYPES.items() if isinstance(like, kind)), None)
        columns = selectors.all() if starts is None else selectors._of_types(*starts)
        return self.with_columns(columns.fill_null(value, strategy, limit))

    def fill_nan(self, value: object) -> Self:
        """With another value in place of NaN, in each column of floats."""
        return self.with_columns(selectors.float().fill_nan(value))

    def interpolate(self) -> Self:
        """As `Expr.interpolate`, for each column of numbers."""
        return self.with_columns(selectors.numeric().interpolate())

    def shift(self, n: int = 1, *, fill_value: object = None) -> Self:
        """As `Expr.shift`, for each column."""
        return self.select(col("*").shift(n, fill_value=fill_value))

    def unnest(self, *columns: Names | Expr) -> Self:
        """A column for each field of the structs, in their places."""
        return self._with_query(_reshaping.unnest(self._query, self._names(*columns or [selectors.struct()])))
