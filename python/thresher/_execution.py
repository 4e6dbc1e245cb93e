"""Runs a query: for its rows, into files, or for its plan and profile."""

from __future__ import annotations

from os import PathLike, fspath
from pathlib import Path

from thresher import _engine
from thresher._arguments import Names, flattened
from thresher._engine import Expression, Select
from thresher._file_options import file_options
from thresher._progress import progress_bar
from thresher._query import Query
from thresher._result import Result
from thresher.errors import BinderError, FileError


@progress_bar()
def execute(query: Query) -> Result:
    """Starts the query. Its columns come in the order that it has already reported."""
    engine = query.connection.native()
    native = engine.execute(query.statement)
    current = [name for name, _ in native.schema()]
    if current != query.columns():
        native = engine.execute(_with_known_columns_first(query, current))
    query.last_fields = native.schema()
    return Result(native, query.connection.emit_warnings)


@progress_bar()
def execute_statement(query: Query, statement: _engine.Statement) -> Result:
    """Starts a statement that is built on the query, such as a COPY or an EXPLAIN of it."""
    return Result(query.connection.native().execute(statement), query.connection.emit_warnings)


def _with_known_columns_first(query: Query, current: list[str]) -> _engine.Statement:
    """Restores the column order of a query whose files or tables have changed since it was checked."""
    known = query.columns()
    if len(set(known)) < len(known) or not set(known) <= set(current):
        raise BinderError(
            f"This DataFrame was made with the columns {known}, but its files or tables have changed, "
            f"and now give {current}: make it again"
        )
    names = known + [name for name in current if name not in known]
    return Select.make([(Expression.column("", name), name) for name in names], query.as_source()).statement()


def write(
    query: Query,
    format: str,
    path: str | PathLike[str],
    partition_by: Names | None,
    options: dict[str, object],
) -> int:
    """Writes the rows with COPY, and returns their number."""
    given = file_options({**options, "format": format, "partition_by": flattened(partition_by) or None})
    copy = query.as_select().copy(fspath(path), list(given.items()))
    count: int = execute_statement(query, copy).fetchall()[0][0]
    return count


def create_view(query: Query, name: str) -> None:
    execute_statement(query, query.as_select().create_view(name))


def explain(query: Query, analyze: bool) -> str:
    return _engine.printable(execute_statement(query, query.as_select().explain(analyze)).fetchall()[0][1])


@progress_bar()
def write_profile(query: Query, path: str | PathLike[str]) -> None:
    query.connection.native().require_external_access(fspath(path).encode(errors="replace").decode())
    page = query.connection.native().profile(
        query.statement if query.statement.is_query() else query.as_select().statement()
    )
    try:
        Path(path).write_text(page, encoding="utf-8")
    except OSError as error:
        raise FileError(f"Cannot write {fspath(path)!r}: {error.strerror}") from None
