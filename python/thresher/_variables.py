"""The tables and functions that SQL finds among the variables of the code that runs it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from thresher import _engine
from thresher._arguments import fold_case
from thresher._arrow import is_table
from thresher._dataframe import DataFrame
from thresher.errors import InvalidInputError

if TYPE_CHECKING:
    from thresher._connection import Connection


def is_function(value: object) -> bool:
    return type(value).__module__ == "thresher._udf"


class Variables:
    """What one call may add to its statements: the `tables` that it was given, and its caller's variables."""

    def __init__(self, connection: Connection, tables: Mapping[str, object] | None = None) -> None:
        self.tables = tables or {}
        self.were_used = False
        self._connection = connection
        #: A stream can be read only once, however often it is named.
        self._frames: dict[bytes, _engine.Frame] = {}

    def supply(self, statement: _engine.Statement) -> _engine.Statement:
        return statement.supply(self._find_frame, self._find_function)

    def _find_frame(self, name: str) -> _engine.Frame | None:
        if fold_case(name) not in self._frames:
            data = _find_in(self.tables, name, lambda value: value is not None)
            if data is None and not self._connection._open().has_table(name):
                data = _find_variable(name, is_table)
            if data is None:
                return None
            frame = data if isinstance(data, DataFrame) else self._connection.from_arrow(data)
            if frame._is_tied and frame._connection is not self._connection:
                raise InvalidInputError(
                    f"The DataFrame {name!r} reads the tables of another connection: collect() it first"
                )
            self._frames[fold_case(name)] = frame._rows()
        self.were_used = True
        return self._frames[fold_case(name)]

    def _find_function(self, name: str) -> _engine.Function | None:
        function = None if self._connection._open().has_function(name) else _find_variable(name, is_function)
        self.were_used |= function is not None
        return None if function is None else function._native


def callers_level() -> int:
    """How many frames up, counting the one that asks, the nearest caller outside of this package is."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in (
        "thresher",
        "contextlib",
    ):
        level, frame = level + 1, frame.f_back
    return level


def _find_in(variables: Mapping[str, object], name: str, fits: Callable[[object], bool]) -> Any:
    """The value of that name which fits, if need be in another case; or None."""
    if fits(variables.get(name)):
        return variables[name]
    wanted = fold_case(name)
    return next(
        (value for key, value in list(variables.items()) if fold_case(key) == wanted and fits(value)), None
    )


def _find_variable(name: str, fits: Callable[[object], bool]) -> Any:
    """Among the local variables of the nearest caller outside of this package, and then its global ones."""
    frame = sys._getframe(callers_level() - 1)
    local = _find_in(frame.f_locals, name, fits)
    return _find_in(frame.f_globals, name, fits) if local is None else local
