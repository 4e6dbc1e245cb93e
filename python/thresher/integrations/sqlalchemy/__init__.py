"""The dialect of `thresher:///path` and `thresher:///:memory:`."""

from __future__ import annotations

import threading
from typing import Any
from weakref import WeakSet

from sqlalchemy import URL, Sequence, pool, types, util
from sqlalchemy.engine import default
from sqlalchemy.engine.interfaces import ConnectArgsType, DBAPIModule, IsolationLevel

import thresher
from thresher.integrations.sqlalchemy import column_types, compilers
from thresher.integrations.sqlalchemy.reflection import Reflection


class ExecutionContext(default.DefaultExecutionContext):
    def fire_sequence(self, seq: Sequence, type_: types.Integer) -> int:
        query = f"SELECT {compilers.next_value(self.identifier_preparer.format_sequence(seq))}"
        value: int = self._execute_scalar(query, type_)
        return value


class Dialect(Reflection):
    name = "thresher"
    driver = "thresher"
    statement_compiler = compilers.StatementCompiler
    ddl_compiler = compilers.DefinitionCompiler
    type_compiler_cls = column_types.TypeCompiler
    preparer = compilers.Preparer
    execution_ctx_cls = ExecutionContext
    colspecs = column_types.IMPLEMENTATIONS

    supports_statement_cache = True
    supports_comments = True
    supports_sequences = True
    sequences_optional = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_native_uuid = True
    supports_multivalues_insert = True
    supports_default_values = True
    supports_default_metavalue = True
    supports_empty_insert = False
    # Foreign keys must be part of CREATE TABLE.
    supports_alter = False
    returns_native_bytes = True
    postfetch_lastrowid = False
    use_insertmanyvalues = True
    use_insertmanyvalues_wo_returning = True
    insert_returning = update_returning = delete_returning = True
    update_returning_multifrom = delete_returning_multifrom = True
    _backslash_escapes = False

    def __init__(self, json_serializer: Any = None, json_deserializer: Any = None, **options: Any) -> None:
        # With numbers, a parameter that is both selected and grouped by is one expression.
        options.setdefault("paramstyle", "numeric_dollar")
        super().__init__(**options)
        self._json_serializer = json_serializer
        self._json_deserializer = json_deserializer
        self._memory_database: thresher.Connection | None = None
        self._lock = threading.Lock()
        self._autocommitting: WeakSet[thresher.Connection] = WeakSet()

    @classmethod
    def import_dbapi(cls) -> DBAPIModule:
        return thresher  # type: ignore[return-value]

    @classmethod
    def get_pool_class(cls, url: URL) -> type[pool.Pool]:
        return pool.QueuePool

    def create_connect_args(self, url: URL) -> ConnectArgsType:
        if url.host or url.username:
            raise ValueError("A database has no host: its URL is thresher:///path or thresher:///:memory:")
        options: dict[str, Any] = dict(url.query)
        for flag in {"read_only", "enable_external_access"} & options.keys():
            options[flag] = util.asbool(options[flag])
        return [url.database or ":memory:"], options

    def connect(self, *arguments: Any, **options: Any) -> Any:
        """All the connections of an engine share one database in memory, as they would a file."""
        if arguments[0] != ":memory:":
            return thresher.connect(*arguments, **options)
        with self._lock:
            self._memory_database = self._memory_database or thresher.connect(**options)
            return self._memory_database.session()

    def is_disconnect(self, e: Exception, connection: Any, cursor: Any) -> bool:
        return isinstance(e, thresher.InterfaceError) and "connection" in str(e)

    def do_begin(self, dbapi_connection: Any) -> None:
        connection = _unpooled(dbapi_connection)
        if connection not in self._autocommitting and not connection.in_transaction:
            connection.begin()

    def do_rollback(self, dbapi_connection: Any) -> None:
        if dbapi_connection.in_transaction:
            dbapi_connection.rollback()

    def get_isolation_level_values(self, dbapi_conn: Any) -> list[IsolationLevel]:
        return ["REPEATABLE READ", "AUTOCOMMIT"]

    def get_isolation_level(self, dbapi_connection: Any) -> IsolationLevel:
        return "REPEATABLE READ"

    def set_isolation_level(self, dbapi_connection: Any, level: IsolationLevel) -> None:
        update = self._autocommitting.add if level == "AUTOCOMMIT" else self._autocommitting.discard
        update(_unpooled(dbapi_connection))

    def detect_autocommit_setting(self, dbapi_conn: Any) -> bool:
        return _unpooled(dbapi_conn) in self._autocommitting

    def _get_server_version_info(self, connection: Any) -> tuple[int, ...]:
        return tuple(int(part) for part in thresher.__version__.split(".") if part.isdigit())

    def _get_default_schema_name(self, connection: Any) -> str:
        return str(connection.exec_driver_sql("SELECT current_schema()").scalar())


def _unpooled(connection: Any) -> thresher.Connection:
    own: thresher.Connection = getattr(connection, "dbapi_connection", connection)
    return own
