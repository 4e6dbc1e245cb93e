"""Connections, and the lazy queries that they make."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, Self

from thresher import _engine
from thresher._arrow import ArrowStreamable, stream_of
from thresher._result import Result, Row
from thresher.errors import InvalidInputError, ParserError

if TYPE_CHECKING:
    import pyarrow

# `execute` runs a query this far before it returns, so that one whose rows nobody reads still reports its
# error, while a large result still streams.
_ROWS_AHEAD = 100_000

#: The values of `?` and `$1` by position, or of `$name` by name.
Parameters = Sequence[object] | Mapping[str, object]


def connect(
    *,
    threads: int | None = None,
    memory_limit: str | int | None = None,
    temp_directory: str | PathLike[str] | None = None,
    max_temp_directory_size: str | int | None = None,
) -> Connection:
    """Open a new, empty in-memory database. `SET` changes each of these later.

    Args:
        threads: The number of workers; by default one for each processor.
        memory_limit: What queries and tables may hold together before they spill to disk, as "512MB" or
            in bytes; by default 80% of the machine's or the container's memory.
        temp_directory: Where spill files go; by default the system's. "" forbids spilling.
        max_temp_directory_size: What spill files may take together; by default there is no limit.
    """
    return Connection(
        threads=threads,
        memory_limit=memory_limit,
        temp_directory=temp_directory,
        max_temp_directory_size=max_temp_directory_size,
    )


class Connection:
    """An in-memory database. Threads may share it: the GIL is released while a statement runs."""

    def __init__(
        self,
        *,
        threads: int | None = None,
        memory_limit: str | int | None = None,
        temp_directory: str | PathLike[str] | None = None,
        max_temp_directory_size: str | int | None = None,
    ) -> None:
        self._native: _engine.Connection | None = _engine.Connection()
        settings = {
            "threads": threads,
            "memory_limit": memory_limit,
            "temp_directory": None if temp_directory is None else fspath(temp_directory),
            "max_temp_directory_size": max_temp_directory_size,
        }
        for name, value in settings.items():
            if value is not None:
                self._native.set(name, str(value))

    def execute(self, sql: str, parameters: Parameters | None = None) -> Result:
        """Run statements separated by semicolons. The last one gets the parameters, and gives the result."""
        result = self._open().execute(_with_parameters(self._run_all_but_last(sql), parameters))
        result.prefetch(_ROWS_AHEAD)
        return Result(result)

    def executemany(self, sql: str, parameters: Iterable[Parameters]) -> None:
        """Run a statement once with each set of parameters. If a run fails, those before it stand."""
        statement = self._run_all_but_last(sql)
        for values in parameters:
            self._open().run(_with_parameters(statement, values))

    def sql(self, sql: str, *, params: Parameters | None = None) -> Relation:
        """Check a query, but run it only when its rows are asked for.

        Any other statement runs now, as all but the last of several do, and gives a relation without rows.
        """
        statement = self._open().resolve(_with_parameters(self._run_all_but_last(sql), params))
        if not statement.gives_rows():
            self._open().run(statement)
            statement = self._run_all_but_last('SELECT true AS "Success" LIMIT 0')
        return Relation(self, statement)

    def register(self, name: str, data: ArrowStreamable) -> None:
        """Make `data` readable as the view `name`. Its stream is read now, and its buffers are not copied."""
        self._open().register(name, stream_of(data, "register"))

    def unregister(self, name: str) -> None:
        """Let go of the data that is registered as `name`, if any."""
        self._open().unregister(name)

    def interrupt(self) -> None:
        """Make every unfinished query of this connection raise `InterruptError`."""
        self._open().interrupt()

    def close(self) -> None:
        """Let go of the tables and the threads. A result that is being read can be read to its end."""
        self._native = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> _engine.Connection:
        if self._native is None:
            raise InvalidInputError("The connection is closed")
        return self._native

    def _run_all_but_last(self, sql: str) -> _engine.Statement:
        if not isinstance(sql, str):
            raise TypeError(f"SQL must be a str, not {type(sql).__name__}")
        statements = _engine.parse(sql.encode(errors="surrogatepass"))
        if not statements:
            raise ParserError("There is no statement to run")
        for statement in statements[:-1]:
            self._open().run(statement)
        return statements[-1]


def _with_parameters(statement: _engine.Statement, values: Parameters | None) -> _engine.Statement:
    if values is None:
        return statement
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InvalidInputError(f"Parameters must be a list, a tuple or a dict, not {type(values).__name__}")
    return statement.with_parameters(dict(values) if isinstance(values, Mapping) else tuple(values))


class Relation:
    """A query that has not run. Each request for its rows runs it on the tables as they are then."""

    def __init__(self, connection: Connection, statement: _engine.Statement) -> None:
        self._connection = connection
        self._statement = statement
        self._schema = connection._open().describe(statement)
        self._cursor: Result | None = None

    @property
    def columns(self) -> list[str]:
        """The name of each column."""
        return [name for name, _ in self._schema]

    @property
    def types(self) -> list[str]:
        """The SQL type of each column."""
        return [sql_type for _, sql_type in self._schema]

    def fetchone(self) -> Row | None:
        """The next row of a run that the first call starts, or None at its end."""
        self._cursor = self._cursor or self._start()
        return self._cursor.fetchone()

    def fetchall(self) -> list[Row]:
        """The rows, or those that `fetchone` has left, as tuples of Python values."""
        result, self._cursor = self._cursor or self._start(), None
        return result.fetchall()

    def to_arrow(self) -> pyarrow.Table:
        """The rows as a `pyarrow.Table`."""
        return self._start().to_arrow()

    def iter_batches(self) -> Iterator[pyarrow.RecordBatch]:
        """The rows as `pyarrow.RecordBatch`es, computed as they are read. Dropping it stops the query."""
        return self._start().iter_batches()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The rows as a stream of the Arrow PyCapsule interface, computed as it is read."""
        return self._start().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"Relation({', '.join(f'{name} {sql_type}' for name, sql_type in self._schema)})"

    def _start(self) -> Result:
        return Result(self._connection._open().execute(self._statement))
