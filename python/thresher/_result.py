"""The rows of a running statement."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from thresher import _engine
from thresher._arguments import in_range
from thresher._exports import masked_arrays, pandas_frame, polars_frame, with_plain_integers
from thresher._extras import require_pyarrow
from thresher._progress import progress_bar
from thresher.errors import InvalidInputError

if TYPE_CHECKING:
    import numpy
    import pandas
    import polars
    import pyarrow

Row = tuple[Any, ...]
#: A column as DB-API 2.0 describes it: its name, its SQL type, and five fields that are None.
Description = tuple[str, str, None, None, None, None, None]


class Rows(ABC):
    """The forms in which a result and a DataFrame give their rows."""

    @abstractmethod
    def _fields(self) -> list[tuple[str, str]]:
        """The name and the SQL type of each column."""

    def _final_fields(self) -> list[tuple[str, str]]:
        """As `_fields`, but with a text file's column types inferred from all rows, not from a sample."""
        return self._fields()

    @abstractmethod
    def fetchone(self) -> Row | None:
        """The next row, or None at the end."""

    @abstractmethod
    def to_arrow(self) -> pyarrow.Table:
        """The rows as a `pyarrow.Table`."""

    @property
    def columns(self) -> list[str]:
        """The name of each column."""
        return [name for name, _ in self._fields()]

    @property
    def types(self) -> list[str]:
        """The SQL type of each column."""
        return [sql_type for _, sql_type in self._final_fields()]

    @property
    def schema(self) -> dict[str, str]:
        """The SQL type of each column, by its name."""
        return dict(self._final_fields())

    @property
    def description(self) -> list[Description]:
        """The columns, as DB-API 2.0 describes them."""
        return [(name, sql_type, None, None, None, None, None) for name, sql_type in self._final_fields()]

    def fetchmany(self, size: int = 1) -> list[Row]:
        """The next `size` rows, or fewer at the end."""
        return list(islice(iter(self.fetchone, None), in_range("number of rows", size, 0)))

    @abstractmethod
    def _run(self) -> Result:
        """A result with the rows."""

    def to_pandas(self) -> pandas.DataFrame:
        """The rows as a `pandas.DataFrame`. Integers and booleans beside a NULL get its nullable types."""
        require_pyarrow("to_pandas")
        return pandas_frame(self._run()._read_table())

    def to_polars(self) -> polars.DataFrame:
        """The rows as a `polars.DataFrame`."""
        return self._run()._read_polars()

    def fetchnumpy(self) -> dict[str, numpy.ndarray[Any, Any]]:
        """An array of NumPy for each column, which is a masked one if the column has NULLs."""
        return masked_arrays(self._run()._read_table())

    def to_arrow_table(self) -> pyarrow.Table:
        """As `to_arrow`."""
        return self.to_arrow()

    def to_arrow_reader(self) -> pyarrow.RecordBatchReader:
        """The rows as a `pyarrow.RecordBatchReader`, computed as they are read."""
        require_pyarrow("to_arrow_reader")
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self._run())

    # The names that DuckDB and Polars also have for them.
    df = fetchdf = fetch_df = to_df = to_pandas
    pl = to_polars
    fetch_arrow_table = to_arrow_table
    arrow = fetch_record_batch = to_arrow_reader
    dtypes = types


class Result(Rows):
    """The rows of a statement. They are computed as they are read, and each is read once.

    Dropping a result stops its query.
    """

    def __init__(self, native: _engine.Result, on_end: Callable[[], None] = lambda: None) -> None:
        self._native = native
        self._on_end = on_end
        self._unread: deque[Row] = deque()

    def _fields(self) -> list[tuple[str, str]]:
        return self._native.schema()

    def fetchone(self) -> Row | None:
        """The next row, or None at the end."""
        if not self._unread:
            with progress_bar():
                self._unread.extend(self._native.next_rows())
        if self._unread:
            return self._unread.popleft()
        self._on_end()
        return None

    @progress_bar()
    def fetchall(self) -> list[Row]:
        """The remaining rows, as tuples of Python values."""
        rows = list(self._unread)
        self._unread.clear()
        while batch := self._native.next_rows():
            rows += batch
        self._on_end()
        return rows

    def __iter__(self) -> Iterator[Row]:
        return iter(self.fetchone, None)

    def to_pydict(self) -> dict[str, list[Any]]:
        """A list of Python values for each column."""
        if len(self.schema) < len(self.columns):
            raise InvalidInputError(f"A dict cannot hold columns of the same name: {self.columns}")
        rows = self.fetchall()
        return {name: [row[position] for row in rows] for position, name in enumerate(self.columns)}

    @progress_bar()
    def to_arrow(self) -> pyarrow.Table:
        """The rows as a `pyarrow.Table`."""
        with self._arrow_reader(reads_all=True) as reader:
            return reader.read_all()

    def _run(self) -> Result:
        return self

    @progress_bar()
    def _read_table(self) -> pyarrow.Table:
        """The rows in the types that pandas and NumPy have."""
        with self._arrow_reader(reads_all=True, intervals_as_durations=True) as reader:
            table = reader.read_all()
        return with_plain_integers(table, self.types)

    @progress_bar()
    def _read_polars(self) -> polars.DataFrame:
        labels = [self._native.enum_labels(position) for position in range(len(self.columns))]
        try:
            frame = polars_frame(
                self._stream(reads_all=True, intervals_as_durations=True), self.types, labels
            )
        except Exception:
            self._native.raise_if_failed()
            raise
        # Polars may take an error for the end of the stream.
        self._native.raise_if_failed()
        self._on_end()
        return frame

    def iter_batches(self, batch_size: int | None = None) -> Iterator[pyarrow.RecordBatch]:
        """The rows as `pyarrow.RecordBatch`es of at most `batch_size`, computed as they are read."""
        max_rows = sys.maxsize if batch_size is None else in_range("batch size", batch_size, 1)
        with self._arrow_reader() as reader:
            for batch in iter(progress_bar()(lambda: next(reader, None)), None):
                yield from (batch[first : first + max_rows] for first in range(0, len(batch), max_rows))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The rows as a stream of the Arrow PyCapsule interface, always in the result's own types."""
        return self._export_stream()

    @progress_bar()
    def _export_stream(self, reads_all: bool = False, intervals_as_durations: bool = False) -> object:
        if self._unread:
            raise InvalidInputError("A result that fetchone has begun to read cannot be read as Arrow")
        self._native.prefetch(1)
        return self._native.export_stream(reads_all, intervals_as_durations)

    def _stream(self, **options: bool) -> object:
        return SimpleNamespace(
            __arrow_c_stream__=lambda requested_schema=None: self._export_stream(**options)
        )

    @contextmanager
    def _arrow_reader(self, **options: bool) -> Iterator[pyarrow.RecordBatchReader]:
        require_pyarrow("A result in Arrow's classes")
        import pyarrow

        try:
            yield pyarrow.RecordBatchReader.from_stream(self._stream(**options))
            self._on_end()
            return
        except (pyarrow.ArrowException, OSError) as error:
            message = str(error)
        # Only the text of an error passes through an Arrow stream.
        self._native.raise_if_failed()
        raise InvalidInputError(message)
