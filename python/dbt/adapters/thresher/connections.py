"""Each of dbt's threads has a session of one database."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from dbt.adapters.contracts.connection import AdapterResponse, Connection, ConnectionState, Credentials
from dbt.adapters.exceptions import FailedToConnectError
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.exceptions import DbtDatabaseError

import thresher
from thresher._arguments import quoted


@dataclass
class ThresherCredentials(Credentials):  # type: ignore[misc]
    #: The name of the catalog, which follows from the path.
    database: str = ""
    schema: str = "main"
    path: str = ":memory:"
    #: Names and values for `SET`.
    settings: dict[str, Any] = field(default_factory=dict)
    #: Other database files, each with a `path` and perhaps an `alias` and `read_only`.
    attach: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def __pre_deserialize__(cls, data: dict[str, Any]) -> dict[str, Any]:
        path = data.get("path", ":memory:")
        return {"database": "memory" if path == ":memory:" else Path(path).name.split(".")[0]} | data

    @property
    def type(self) -> str:
        return "thresher"

    @property
    def unique_field(self) -> str:
        return self.path

    def _connection_keys(self) -> tuple[str, ...]:
        return "path", "database", "schema"


class ThresherConnectionManager(SQLConnectionManager):  # type: ignore[misc]
    TYPE = "thresher"

    _lock: ClassVar = threading.Lock()
    #: dbt closes a connection after each node, which would end the database and empty its caches.
    _databases: ClassVar[dict[str, thresher.Connection]] = {}

    @classmethod
    def open(cls, connection: Connection) -> Connection:
        if connection.state == ConnectionState.OPEN:
            return connection
        try:
            connection.handle = cls._session(connection.credentials)
        except thresher.Error as error:
            connection.state = ConnectionState.FAIL
            raise FailedToConnectError(str(error)) from error
        connection.state = ConnectionState.OPEN
        return connection

    @classmethod
    def _session(cls, profile: ThresherCredentials) -> thresher.Connection:
        with cls._lock:
            if profile.path not in cls._databases:
                cls._databases[profile.path] = thresher.connect(profile.path)
            session = cls._databases[profile.path].session()
            for other in profile.attach:
                alias = f" AS {quoted(other['alias'])}" if "alias" in other else ""
                options = " (READ_ONLY)" if other.get("read_only") else ""
                session.execute("ATTACH IF NOT EXISTS " + quoted(other["path"], "'") + alias + options)
        for name, value in profile.settings.items():
            session.execute(f"SET {quoted(name)} = " + quoted(str(value), "'"))
        return session

    def cleanup_all(self) -> None:
        super().cleanup_all()
        with self._lock:
            for path in self._databases.keys() - {":memory:"}:
                self._databases.pop(path).close()

    def cancel(self, connection: Connection) -> None:
        connection.handle.interrupt()

    @classmethod
    def _rollback_handle(cls, connection: Connection) -> None:
        if connection.handle.in_transaction:
            connection.handle.rollback()

    def add_begin_query(self) -> None:
        if not self.get_thread_connection().handle.in_transaction:
            super().add_begin_query()

    def add_commit_query(self) -> None:
        """A hook may have committed already."""
        if self.get_thread_connection().handle.in_transaction:
            super().add_commit_query()

    @contextmanager
    def exception_handler(self, sql: str) -> Iterator[None]:
        try:
            yield
        except thresher.Error as error:
            self.rollback_if_open()
            raise DbtDatabaseError(str(error)) from error

    @classmethod
    def get_response(cls, cursor: thresher.Cursor) -> AdapterResponse:
        if cursor.rowcount < 0:
            return AdapterResponse("OK")
        return AdapterResponse(f"OK {cursor.rowcount}", rows_affected=cursor.rowcount)

    @classmethod
    def data_type_code_to_name(cls, type_code: int | str) -> str:
        return str(type_code)
