"""Runs SQL text on a connection, with its parameters and the caller's variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from thresher import _engine
from thresher._handle import ConnectionHandle
from thresher._progress import progress_bar
from thresher._query import Query, query_of_frame
from thresher._result import Result
from thresher._variables import Variables
from thresher.errors import InvalidInputError, ParserError

# `execute` runs a query this far before it returns, so that one whose rows nobody reads still reports its
# error, while a large result still streams.
_PREFETCH_ROWS = 100_000

#: The values of `?` and `$1` by position, or of `$name` by name.
Parameters = Sequence[object] | Mapping[str, object]


@progress_bar()
def execute(connection: ConnectionHandle, sql: str, parameters: Parameters | None) -> Result:
    variables = Variables(connection)
    with connection.native().interruptible():
        statement = _with_parameters(_run_all_but_last(connection, sql, variables), parameters)
        result = connection.native().execute(statement, variables)
    result.prefetch(_PREFETCH_ROWS)
    connection.emit_warnings()
    return Result(result, connection.emit_warnings)


def executemany(connection: ConnectionHandle, sql: str, parameters: Iterable[Parameters]) -> None:
    variables = Variables(connection)
    with connection.native().interruptible():
        statement = _run_all_but_last(connection, sql, variables)
        for values in parameters:
            connection.native().run(_with_parameters(statement, values), variables)


@progress_bar()
def lazy_query(
    connection: ConnectionHandle, sql: str, params: Parameters | None, tables: Mapping[str, object] | None
) -> Query:
    """Checks the last statement without running it, if it changes nothing. Every other statement runs now."""
    variables = Variables(connection, tables)
    with connection.native().interruptible():
        statement = connection.native().resolve(
            _with_parameters(_run_all_but_last(connection, sql, variables), params)
        )
        statement = variables.with_given_tables(statement)
        if statement.changes_nothing():
            return Query(connection, statement, reads_catalog=True, host=variables)
        if statement.writes_and_gives_rows():
            return query_of_frame(connection, connection.native().collect(statement, variables))
        connection.native().run(statement, variables)
        connection.emit_warnings()
        success = _run_all_but_last(connection, 'SELECT true AS "Success" LIMIT 0', variables)
        return Query(connection, success, reads_catalog=True)


def _run_all_but_last(connection: ConnectionHandle, sql: str, variables: Variables) -> _engine.Statement:
    if not isinstance(sql, str):
        raise TypeError(f"SQL must be a str, not {type(sql).__name__}")
    statements = _engine.parse(sql.encode(errors="surrogatepass"))
    if not statements:
        raise ParserError("There is no statement to run")
    for statement in statements[:-1]:
        connection.native().run(variables.with_given_tables(statement), variables)
    return statements[-1]


def _with_parameters(statement: _engine.Statement, values: Parameters | None) -> _engine.Statement:
    if values is None:
        return statement
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InvalidInputError(f"Parameters must be a list, a tuple or a dict, not {type(values).__name__}")
    return statement.with_parameters(dict(values) if isinstance(values, Mapping) else tuple(values))
