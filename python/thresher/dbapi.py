"""DB-API 2.0 (PEP 249). The package itself has all of these names too."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self

from thresher._result import Description, Result, Row
from thresher.errors import InterfaceError

if TYPE_CHECKING:
    from thresher._connection import Connection, Parameters

apilevel = "2.0"
#: Threads may share the module and connections, but not cursors.
threadsafety = 2
paramstyle = "qmark"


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


class _TypeGroup:
    """Equal to the SQL type, as `description` has it, of any column of its kind."""

    def __init__(self, names: str) -> None:
        self._names = names.split()

    def __eq__(self, sql_type: object) -> bool:
        if not isinstance(sql_type, str):
            return self is sql_type
        return not sql_type.endswith("]") and sql_type.replace("(", " ").partition(" ")[0] in self._names

    def __hash__(self) -> int:
        return id(self)


STRING = _TypeGroup("VARCHAR JSON ENUM")
BINARY = _TypeGroup("BLOB")
NUMBER = _TypeGroup(
    "TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT FLOAT DOUBLE DECIMAL"
)
DATETIME = _TypeGroup("DATE TIME TIME_NS TIMESTAMP TIMESTAMP_NS")
ROWID = _TypeGroup("")

Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
Binary = bytes
DateFromTicks = Date.fromtimestamp
TimestampFromTicks = Timestamp.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:
    """The local time of day, so many seconds after the start of 1970."""
    return TimestampFromTicks(ticks).time()
