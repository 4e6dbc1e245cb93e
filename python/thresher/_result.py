"""The rows of a running statement."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from thresher import _engine
from thresher.errors import InvalidInputError

if TYPE_CHECKING:
    import pyarrow

Row = tuple[Any, ...]


class Result:
    """The rows of a statement. They are computed as they are read, and each is read once.

    Dropping a result stops its query.
    """

    def __init__(self, native: _engine.Result) -> None:
        self._native = native
        self._unread: deque[Row] = deque()

    @property
    def columns(self) -> list[str]:
        """The name of each column."""
        return [name for name, _ in self._native.schema()]

    @property
    def types(self) -> list[str]:
        """The SQL type of each column."""
        return [sql_type for _, sql_type in self._native.schema()]

    def fetchone(self) -> Row | None:
        """The next row, or None at the end."""
        if not self._unread:
            self._unread.extend(self._native.next_rows())
        return self._unread.popleft() if self._unread else None

    def fetchall(self) -> list[Row]:
        """The remaining rows, as tuples of Python values."""
        rows = list(self._unread)
        self._unread.clear()
        while batch := self._native.next_rows():
            rows += batch
        return rows

    def to_arrow(self) -> pyarrow.Table:
        """The rows as a `pyarrow.Table`."""
        with self._arrow_reader() as reader:
            return reader.read_all()

    def iter_batches(self) -> Iterator[pyarrow.RecordBatch]:
        """The rows as `pyarrow.RecordBatch`es, computed as they are read."""
        with self._arrow_reader() as reader:
            yield from reader

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The rows as a stream of the Arrow PyCapsule interface, always in the result's own types."""
        if self._unread:
            raise InvalidInputError("A result that fetchone has begun to read cannot be read as Arrow")
        self._native.prefetch(1)
        return self._native.export_stream()

    @contextmanager
    def _arrow_reader(self) -> Iterator[pyarrow.RecordBatchReader]:
        import pyarrow

        try:
            yield pyarrow.RecordBatchReader.from_stream(self)
            return
        except (pyarrow.ArrowException, OSError) as error:
            message = str(error)
        # Only the text of an error passes through an Arrow stream.
        self._native.raise_if_failed()
        raise InvalidInputError(message)
