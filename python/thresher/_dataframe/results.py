"""The methods that run a frame for its rows, or for facts about them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from thresher import (
    _execution,
    _functions,
)
from thresher._arguments import Names, one_of
from thresher._dataframe.base import Base
from thresher._dataframe.summaries import SummaryVerbs
from thresher._exports import matrix_of
from thresher._expr import Expr, col, lit, named_column
from thresher._query import query_of_frame
from thresher._result import Result, Row
from thresher._types import NUMERIC_TYPES, Schema, base_type
from thresher.errors import InvalidInputError, NotSupportedError

if TYPE_CHECKING:
    import numpy
    import pyarrow


class Results(SummaryVerbs):
    """The methods of `DataFrame` that give Python's values."""

    #: The run that `fetchone` has started, if any.
    _open_result: Result | None = None

    def collect_schema(self) -> Schema:
        """`schema`, with the methods `names`, `dtypes` and `len`."""
        return Schema(self.schema)

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.columns)

    def count_rows(self) -> int:
        """Run it, and count the rows."""
        count: int = self.select(_functions.len()).fetchall()[0][0]
        return count

    def __len__(self) -> int:
        return self.count_rows()

    def __bool__(self) -> bool:
        """True, without a run."""
        return True

    @property
    def height(self) -> int:
        """Run it, and count the rows."""
        return self.count_rows()

    @property
    def shape(self) -> tuple[int, int]:
        """The height and the width."""
        return self.height, self.width

    def is_empty(self) -> bool:
        """Run it as far as its first row, and tell whether there is none."""
        return self.limit(1).count_rows() == 0

    def n_unique(self, subset: Names | Expr | None = None) -> int:
        """Run it, and count the rows that differ, or that differ in `subset`."""
        return (self if subset is None else self.select(subset)).distinct().count_rows()

    def equals(self, other: Base, *, null_equal: bool = True) -> bool:
        """Run both, and tell whether they have the same names, and equal values in the same order."""

        def kinds(frame: Base) -> list[tuple[str, str]]:
            return [
                (name, "number" if base_type(kind) in NUMERIC_TYPES else kind)
                for name, kind in frame._final_fields()
            ]

        if kinds(self) != kinds(other):
            return False
        left, right = (
            self._of_query(frame._query).select(lit(True).alias(side), col("*").name.prefix(f"{side} "))
            for side, frame in [("left", self), ("right", other)]
        )
        pairs = [(named_column(a), named_column(b)) for a, b in zip(left.columns, right.columns, strict=True)]
        tests = [a.eq_missing(b) if null_equal else a == b for a, b in pairs]
        return left.hstack(right).remove(*tests).is_empty()

    def fetchone(self) -> Row | None:
        """The next row of a run that the first call starts, or None at its end."""
        self._open_result = self._open_result or _execution.execute(self._query)
        return self._open_result.fetchone()

    def fetchall(self) -> list[Row]:
        """The rows, or those that `fetchone` has left, as tuples of Python values."""
        result, self._open_result = self._open_result or _execution.execute(self._query), None
        return result.fetchall()

    def iter_rows(self, *, named: bool = False) -> Iterator[Any]:
        """The rows as tuples, or with `named` as dicts, computed as they are read."""
        result = self._run()
        names = result.columns
        return (dict(zip(names, row, strict=True)) for row in result) if named else iter(result)

    def rows(self, *, named: bool = False) -> list[Any]:
        """A list of what `iter_rows` gives."""
        return list(self.iter_rows(named=True)) if named else self._run().fetchall()

    def to_dicts(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        return self.rows(named=True)

    def row(self, index: int | None = None, *, by_predicate: Expr | None = None, named: bool = False) -> Any:
        """The row at a position, from 0 or back from -1; or the only row, or the only one that passes."""
        frame = self if by_predicate is None else self.filter(by_predicate)
        found = (frame.limit(2) if index is None else frame.slice(index, 1)).rows(named=named)
        if index is not None and not found:
            raise IndexError(f"There is no row at the position {index}")
        if len(found) != 1:
            raise InvalidInputError(
                f"There should be one row, but there {'are more' if found else 'is none'}"
            )
        return found[0]

    def item(self, row: int | None = None, column: int | str | None = None) -> Any:
        """The value at a row and a column, or the value of a frame that has just one."""
        if (row is None) != (column is None) or (column is None and self.width != 1):
            raise InvalidInputError("item needs a row and a column, or else a frame of one value")
        return self.select(
            named_column(column) if isinstance(column, str) else _functions.nth(column or 0)
        ).row(row)[0]

    def to_pydict(self) -> dict[str, list[Any]]:
        """A list of Python values for each column."""
        return _execution.execute(self._query).to_pydict()

    def to_dict(self, *, as_series: bool = False) -> dict[str, list[Any]]:
        """As `to_pydict`."""
        if as_series:
            raise NotSupportedError("Not supported: a Series. Pass as_series=False, or use to_polars")
        return self.to_pydict()

    def to_numpy(self) -> numpy.ndarray[Any, Any]:
        """A matrix of the values, in a type that holds those of all columns. A NULL among numbers is NaN."""
        return matrix_of(self._run()._read_table())

    def to_arrow(self) -> pyarrow.Table:
        """The rows as a `pyarrow.Table`."""
        return _execution.execute(self._query).to_arrow()

    def iter_batches(self, batch_size: int | None = None) -> Iterator[pyarrow.RecordBatch]:
        """As `Result.iter_batches`. Dropping the iterator stops the query."""
        return _execution.execute(self._query).iter_batches(batch_size)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The rows as a stream of the Arrow PyCapsule interface, computed as it is read."""
        return _execution.execute(self._query).__arrow_c_stream__(requested_schema)

    def partition_by(
        self, by: Names | Expr, *more_by: str, include_key: bool = True, as_dict: bool = False
    ) -> Any:
        """Run it, and give a frame for each key in the order of their first rows: a list or a dict."""
        names, rows = self._names(by, more_by), self.collect()
        parts = {}
        for key in rows.select(names).distinct(maintain_order=True).rows():
            part = rows.filter(
                *(named_column(name).eq_missing(value) for name, value in zip(names, key, strict=True))
            )
            parts[key] = part if include_key else part.drop(names)
        return parts if as_dict else list(parts.values())

    def collect(self, *, engine: str = "auto") -> Self:
        """Run it now, and keep the rows. They count toward the connection's memory limit, and can spill.

        There is one `engine`, which streams.
        """
        one_of("engine", engine, ["auto", "streaming", "in-memory"])
        return self._with_query(query_of_frame(self._query.connection, self._query.materialize()))
