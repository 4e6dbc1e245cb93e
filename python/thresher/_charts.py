"""A frame's rows as charting libraries ask for them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from thresher._exports import with_plain_integers
from thresher._expr import Expr, named_column
from thresher._result import Result

if TYPE_CHECKING:
    import numpy
    import pyarrow


def with_plain_numbers(result: Result) -> pyarrow.Table:
    """The rows, with sums of integers as integers, and other decimals as doubles."""
    import pyarrow

    rows = with_plain_integers(result.to_arrow(), [description[1] for description in result.description])
    columns = [each.cast("double") if pyarrow.types.is_decimal(each.type) else each for each in rows.columns]
    return pyarrow.table(columns, names=rows.column_names)


def chart_table(result: Result) -> pyarrow.Table:
    """The rows in the few types that the interchange protocol and the charting libraries all know."""
    import pyarrow
    from pyarrow import types

    def plain(column: pyarrow.ChunkedArray) -> Any:
        if types.is_date(column.type):
            return column.cast(pyarrow.timestamp("ms"))
        if (
            types.is_duration(column.type)
            or types.is_timestamp(column.type)
            or types.is_dictionary(column.type)
        ):
            return column
        if types.is_integer(column.type) or types.is_floating(column.type) or types.is_boolean(column.type):
            return column
        if (
            types.is_string(column.type)
            or types.is_large_string(column.type)
            or types.is_string_view(column.type)
        ):
            return column.cast(pyarrow.large_string())
        return pyarrow.array(
            [None if each is None else str(each) for each in column.to_pylist()], "large_string"
        )

    rows = with_plain_numbers(result)
    return pyarrow.table([plain(column) for column in rows.columns], names=rows.column_names)


class SharedRun:
    """The latest run of a frame, so that the columns of a chart have their rows in one order."""

    def __init__(self, run: Callable[[], Result]) -> None:
        self._run = run
        self._table: pyarrow.Table | None = None
        self._served: set[str] = set()

    def expect(self, name: str) -> None:
        """Whoever asks again for a column that was served draws a new chart, of the rows as they are now."""
        if name in self._served:
            self._table, self._served = None, set()

    def serve(self, name: str) -> pyarrow.ChunkedArray:
        if self._table is None:
            self._table = chart_table(self._run())
        self._served.add(name)
        return self._table[name]


class FrameColumn(Expr):
    """What indexing a frame gives: `col(name)`, which NumPy and matplotlib can also take as values."""

    _shared_run: SharedRun
    _column_name: str

    @classmethod
    def _of(cls, *parts: Any, **options: Any) -> Any:
        """An expression that is built on it has no values of its own."""
        return Expr._of(*parts, **options)

    @classmethod
    def of(cls, run: SharedRun, name: str) -> FrameColumn:
        run.expect(name)
        column = cls.__new__(cls)
        vars(column).update(vars(named_column(name)), _shared_run=run, _column_name=name)
        return column

    @cached_property
    def _values(self) -> pyarrow.ChunkedArray:
        return self._shared_run.serve(self._column_name)

    def to_numpy(self) -> numpy.ndarray[Any, Any]:
        """Run the frame, unless another of its columns that is still in use has."""
        values: numpy.ndarray[Any, Any] = self._values.to_numpy()
        return values

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        return iter(self.to_numpy())

    def __len__(self) -> int:
        return len(self.to_numpy())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray[Any, Any]:
        values = self.to_numpy()
        return values.astype(dtype or values.dtype)
