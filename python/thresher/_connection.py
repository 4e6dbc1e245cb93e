"""Connections, and their DB-API cursors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from os import PathLike, fspath
from typing import TYPE_CHECKING, Literal, Self, get_args

from thresher import _credentials, _engine, _sources, _statements
from thresher._arguments import one_of
from thresher._arrow import ArrowStreamable
from thresher._dataframe import DataFrame
from thresher._deferred import source_of
from thresher._file_systems import FileSystemStore, schemes_of
from thresher._handle import ConnectionHandle, default_handle
from thresher._result import Description, Result, Row
from thresher._sources import Paths
from thresher._statements import Parameters
from thresher._udf import Function
from thresher.errors import InterfaceError, InvalidInputError, NotSupportedError

if TYPE_CHECKING:
    import pandas
    from fsspec import AbstractFileSystem

Runner = Literal["local", "ray"]


def connect(
    database: str | PathLike[str] = ":memory:",
    read_only: bool = False,
    *,
    threads: int | None = None,
    memory_limit: str | int | None = None,
    temp_directory: str | PathLike[str] | None = None,
    max_temp_directory_size: str | int | None = None,
    enable_external_access: bool = True,
    runner: Runner = "local",
    address: str | None = None,
) -> Connection:
    """Open a database file, or a new, empty database in memory. `SET` changes the limits later.

    Args:
        database: The path or the URL of a file. A local one is created if it is missing. Connections that
            open one file with the same arguments are sessions of one database.
        read_only: Whether to refuse every write to the file, which must then exist.
        threads: The number of workers; by default one for each processor.
        memory_limit: What queries and tables may hold together before they spill to disk, as "512MB" or
            in bytes; by default 80% of the machine's or the container's memory.
        temp_directory: Where spill files go; by default the system's. "" forbids spilling.
        max_temp_directory_size: What spill files may take together; by default there is no limit.
        enable_external_access: If false, no statement can use a file, the network or the caller's variables.
        runner: With "ray", queries run on a Ray cluster, and the threads and the limits are each task's.
        address: Of that cluster; by default the one that Ray has joined, or else finds on this machine.
    """
    return Connection(
        database,
        read_only,
        threads=threads,
        memory_limit=memory_limit,
        temp_directory=temp_directory,
        max_temp_directory_size=max_temp_directory_size,
        enable_external_access=enable_external_access,
        runner=runner,
        address=address,
    )


@cache
def default_connection() -> Connection:
    """The connection of `sql`, `read_parquet` and the package's other functions."""
    connection = Connection.__new__(Connection)
    connection._handle = default_handle()
    return connection


class Connection:
    """A session on a database. Threads may share it: the GIL is released while a statement runs.

    A table or a function that SQL names and the database lacks is looked for among the caller's variables:
    a DataFrame, a table of pandas, Polars or pyarrow, or what `udf` has made.
    """

    def __init__(
        self,
        database: str | PathLike[str] = ":memory:",
        read_only: bool = False,
        *,
        threads: int | None = None,
        memory_limit: str | int | None = None,
        temp_directory: str | PathLike[str] | None = None,
        max_temp_directory_size: str | int | None = None,
        enable_external_access: bool = True,
        runner: Runner = "local",
        address: str | None = None,
    ) -> None:
        settings = {
            "threads": threads,
            "memory_limit": memory_limit,
            "temp_directory": None if temp_directory is None else fspath(temp_directory),
            "max_temp_directory_size": max_temp_directory_size,
            # Last, since it fixes the temporary directory.
            "enable_external_access": enable_external_access,
        }
        given = [(name, str(value)) for name, value in settings.items() if value is not None]
        session = _engine.Session(_cluster(runner, address), fspath(database), read_only, given)
        self._handle = ConnectionHandle(session)

    def execute(self, sql: str, parameters: Parameters | None = None) -> Result:
        """Run statements separated by semicolons. The last one gets the parameters, and gives the result."""
        return _statements.execute(self._handle, sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Parameters]) -> None:
        """Run a statement once with each set of parameters. If a run fails, those before it stand."""
        _statements.executemany(self._handle, sql, parameters)

    def sql(
        self, sql: str, *, params: Parameters | None = None, tables: Mapping[str, object] | None = None
    ) -> DataFrame:
        """Check a query, but run it only when its rows are asked for.

        Any other statement runs now, as all but the last of several do, and gives a DataFrame without rows.

        Args:
            params: The values of `?` and `$1` by position, or of `$name` by name.
            tables: DataFrames or other tables, by names that hide those of the database.
        """
        return DataFrame._of_query(_statements.lazy_query(self._handle, sql, params, tables))

    def table(self, name: str) -> DataFrame:
        """A table or a view, whose name may be qualified, as in "sales.orders"."""
        return DataFrame._of_query(_sources.read_table(self._handle, name))

    def read_parquet(self, path: Paths, **options: object) -> DataFrame:
        """Parquet files. The options are those of SQL's `read_parquet`, such as `union_by_name`."""
        return self._read_files("read_parquet", path, options)

    def read_csv(self, path: Paths, **options: object) -> DataFrame:
        """CSV files, whose dialect and types are detected. The options, such as `delim`, are SQL's."""
        return self._read_files("read_csv", path, options)

    def read_json(self, path: Paths, **options: object) -> DataFrame:
        """JSON files of an object on each line, or of one array. The options are SQL's.

        Any record may add a column, so all are read when the frame is first used, unless `columns` or
        `sample_size` is given. Showing its first rows does not count as a use.
        """
        if "columns" in options or options.get("sample_size") is not None:
            return self._read_files("read_json", path, options)
        path = path if _sources.is_one_source(path) else list(path)  # type: ignore[arg-type]
        read = partial(_sources.read_files, self._handle, "read_json", path)
        exact = options | {"sample_size": -1}
        if _sources.has_open_file(path):
            return DataFrame._of_query(read(exact))
        preview = read(options)
        return DataFrame._of_preview(preview, lambda: _sources.in_order_of(preview, read(exact)))

    def read_xlsx(self, path: Paths, **options: object) -> DataFrame:
        """A sheet of Excel workbooks. The options, such as `sheet` and `range`, are SQL's."""
        return self._read_files("read_xlsx", path, options)

    def read_excel(
        self, path: Paths, *, sheet_name: str | None = None, has_header: bool | None = None
    ) -> DataFrame:
        """As `read_xlsx`, with the keywords of Polars."""
        options = {"sheet": sheet_name, "header": has_header}
        return self.read_xlsx(path, **{name: value for name, value in options.items() if value is not None})

    def read_avro(self, path: Paths, **options: object) -> DataFrame:
        """Avro object container files. The options are those of SQL's `read_avro`."""
        return self._read_files("read_avro", path, options)

    def read_delta(self, path: str | PathLike[str], **options: object) -> DataFrame:
        """A Delta table: its latest version at each run, unless `version` or `timestamp` is given."""
        return self._read_files("delta_scan", path, options)

    def read_iceberg(self, path: str | PathLike[str], **options: object) -> DataFrame:
        """An Iceberg table, by its metadata file. The options, such as `snapshot_from_id`, are SQL's."""
        return self._read_files("iceberg_scan", path, options)

    def read_arrow(self, path: Paths, **options: object) -> DataFrame:
        """Arrow IPC files. The options are those of SQL's `read_arrow`."""
        return self._read_files("read_arrow", path, options)

    def from_arrow(self, data: object) -> DataFrame:
        """A table of pyarrow, pandas or Polars, or any object with `__arrow_c_stream__`.

        Its stream is read now, and its buffers are not copied. A frame of pandas or a `LazyFrame` gives each
        query only what that needs.
        """
        return DataFrame._of_query(_sources.from_arrow(self._handle, data))

    def from_pandas(self, data: pandas.DataFrame) -> DataFrame:
        """The columns, and the index unless it has no name and holds integers."""
        return self.from_arrow(data)

    def from_pydict(self, data: Mapping[str, object]) -> DataFrame:
        """A list or an array for each column."""
        return DataFrame._of_query(_sources.from_pydict(self._handle, data))

    def register(self, name: str, data: ArrowStreamable) -> None:
        """Make a table of pyarrow, pandas or Polars, or any with `__arrow_c_stream__`, a temporary view.

        It is read as by `from_arrow`. A DataFrame's `create_view` stays lazy.
        """
        self._handle.native().register(name, source_of(data, "register"))

    def register_function(self, function: Function, name: str | None = None) -> None:
        """Make what `udf` has made callable in SQL, under its name or another. It hides SQL's own."""
        if not isinstance(function, Function):
            raise TypeError(f"register_function takes what udf has made, not a {type(function).__name__}")
        self._handle.native().register_function(name or function.__name__, function._native)

    def unregister_function(self, name: str) -> None:
        """Remove the function that is registered as `name`, if any."""
        self._handle.native().register_function(name, None)

    def register_credentials(
        self,
        type: str,
        function: _credentials.CredentialsFunction,
        *,
        name: str = "",
        scope: str | Iterable[str] = (),
        **options: str | bool,
    ) -> None:
        """Create or replace a secret whose credentials a function gives, on whichever thread needs them.

        Args:
            type: That of `CREATE SECRET`, such as "s3". The other options, such as `region`, are its too.
            function: Returns those options that are credentials, such as "key_id" and "secret". If it also
                gives a datetime as "expires_at", it is called again shortly before then.
            name: For `DROP SECRET`.
            scope: The starts of the paths that it is for; by default all of its type.
        """
        texts = {option.lower(): str(value) for option, value in options.items()} | {"type": type}
        prefixes = [scope] if isinstance(scope, str) else list(scope)
        self._handle.native().register_credentials(name, prefixes, texts, _credentials.for_engine(function))

    def register_filesystem(self, filesystem: AbstractFileSystem) -> None:
        """Have a file system of fsspec serve the URLs of its protocols, for all sessions of the database."""
        for scheme in schemes_of(filesystem):
            self._handle.native().register_store(scheme, FileSystemStore(filesystem))

    def unregister_filesystem(self, name: str) -> None:
        """Remove the file system that serves a protocol, if any."""
        self._handle.native().register_store(name, None)

    def cursor(self) -> Cursor:
        """A cursor of DB-API 2.0."""
        self._handle.native()
        return Cursor(self)

    def session(self) -> Connection:
        """Another connection to the same database, such as for another thread.

        It has its own settings, temporary tables, registered data, transaction and `interrupt`.
        """
        sibling = Connection.__new__(Connection)
        sibling._handle = ConnectionHandle(self._handle.native().sibling())
        return sibling

    @property
    def in_transaction(self) -> bool:
        """Whether `BEGIN` has started a transaction that has not ended."""
        return self._handle.native().has_transaction()

    def begin(self) -> None:
        """Start a transaction, as `BEGIN` does. Without one, each statement commits as it ends."""
        self.execute("BEGIN")

    def commit(self) -> None:
        """Commit the open transaction, if there is one. If that raises, the transaction is rolled back."""
        if self.in_transaction:
            self.execute("COMMIT")

    def rollback(self) -> None:
        """Undo the open transaction. Raises `NotSupportedError` if there is none."""
        if not self.in_transaction:
            raise NotSupportedError(
                "Not supported: a rollback without BEGIN, since each statement has committed as it ended"
            )
        self.execute("ROLLBACK")

    def unregister(self, name: str) -> None:
        """Remove the view that is registered as `name`, if any."""
        self._handle.native().unregister(name)

    def interrupt(self) -> None:
        """Make every unfinished statement of this connection raise `InterruptError`."""
        self._handle.native().interrupt()

    def close(self) -> None:
        """Roll back any open transaction. A database's last connection releases its tables and threads.

        A result that is being read can be read to its end.
        """
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read_files(self, function: str, path: Paths, options: dict[str, object]) -> DataFrame:
        return DataFrame._of_query(_sources.read_files(self._handle, function, path, options))


class Cursor:
    """Runs statements on its connection, and holds the last one's result."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        #: How many rows `fetchmany` gives by default.
        self.arraysize = 1
        #: The rows that the last statement stored or changed, or -1.
        self.rowcount = -1
        self._result: Result | None = None
        self._is_closed = False

    @property
    def description(self) -> list[Description] | None:
        """The columns of the result, or None if the last statement was not a query."""
        return None if self._result is None else self._result.description

    def execute(self, operation: str, parameters: Parameters | None = None) -> Self:
        """Run statements separated by semicolons. The last one gets the parameters, and gives the result."""
        self._reset()
        result = self.connection.execute(operation, parameters)
        if not result._native.is_status():
            self._result = result
        elif count := result.fetchone():
            self.rowcount = count[0]
        return self

    def executemany(self, operation: str, seq_of_parameters: Iterable[Parameters]) -> Self:
        """Run a statement once with each set of parameters. If a run fails, those before it stand."""
        self._reset()
        counts = [self.execute(operation, parameters).rowcount for parameters in seq_of_parameters]
        self.rowcount = -1 if -1 in counts else sum(counts)
        return self

    def fetchone(self) -> Row | None:
        """The next row, or None at the end."""
        return self._rows().fetchone()

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """The next `size` rows, by default `arraysize`, or fewer at the end."""
        return self._rows().fetchmany(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        """The remaining rows."""
        return self._rows().fetchall()

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows())

    def setinputsizes(self, sizes: object) -> None:
        """The engine needs no such hint."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """The engine needs no such hint."""

    def close(self) -> None:
        """Stop the query whose rows are unread, if any."""
        self._result = None
        self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _reset(self) -> None:
        if self._is_closed:
            raise InterfaceError("The cursor is closed")
        self._result = None
        self.rowcount = -1

    def _rows(self) -> Result:
        if self._result is None:
            raise InterfaceError("The cursor is closed" if self._is_closed else "The cursor has run no query")
        return self._result


def _cluster(runner: Runner, address: str | None) -> object | None:
    if one_of("runner", runner, get_args(Runner)) == "ray":
        from thresher._ray import RayCluster

        return RayCluster(address)
    if address is not None:
        raise InvalidInputError('An address is that of a cluster, and needs runner="ray"')
    return None
