"""The state that a `Connection` shares with the queries that are made on it."""

import warnings
from functools import cache

from thresher import _engine, errors
from thresher._callers import callers_level
from thresher.errors import InvalidInputError


class ConnectionHandle:
    """Owns the engine's connection. Closing it releases the tables even if queries still hold the handle."""

    def __init__(self, native: _engine.Session, *, is_default: bool = False) -> None:
        self._native: _engine.Session | None = native
        self.is_default = is_default

    def native(self) -> _engine.Session:
        """The engine's connection. Raises if it has been closed."""
        if self._native is None:
            raise InvalidInputError("The connection is closed")
        return self._native

    def close(self) -> None:
        if self.is_default:
            raise InvalidInputError("The default connection cannot be closed")
        self._native = None

    def emit_warnings(self) -> None:
        """Issues the engine's pending warnings as Python warnings, attributed to the user's code."""
        for text in self._native.take_warnings() if self._native else []:
            warnings.warn(text, errors.Warning, stacklevel=callers_level())


@cache
def default_handle() -> ConnectionHandle:
    """The handle of the default connection."""
    return ConnectionHandle(_engine.Session(None, ":memory:", False, []), is_default=True)
