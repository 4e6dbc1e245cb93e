"""The backend of `ibis.thresher.connect()`. Ibis's compiler for DuckDB writes its SQL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike, fspath
from typing import Any, Self

import ibis
import pyarrow
import sqlglot
from ibis import backends, util
from ibis.backends.sql import SQLBackend
from ibis.backends.sql.compilers.duckdb import DuckDBCompiler
from ibis.common import exceptions
from ibis.expr import operations
from ibis.expr.operations.udf import InputType

import thresher
from thresher._arguments import quoted

Path = str | PathLike[str]


class Thresher(sqlglot.dialects.DuckDB):  # type: ignore[misc]
    """Defining it makes "thresher" the name of a dialect, as in `ibis.to_sql(table, dialect="thresher")`."""


class Backend(
    backends.SupportsTempTables,  # type: ignore[misc]
    SQLBackend,  # type: ignore[misc]
    backends.CanListCatalog,  # type: ignore[misc]
    backends.CanCreateDatabase,  # type: ignore[misc]
    backends.HasCurrentCatalog,  # type: ignore[misc]
    backends.HasCurrentDatabase,  # type: ignore[misc]
    backends.UrlFromPath,  # type: ignore[misc]
    backends.DirectExampleLoader,  # type: ignore[misc]
):
    name = "thresher"
    compiler = DuckDBCompiler()
    supports_temporary_tables = True

    def do_connect(self, database: Path = ":memory:", read_only: bool = False, **options: Any) -> None:
        """Open a database, with the arguments of `thresher.connect`. Its time zone is UTC."""
        self.con = thresher.connect(database, read_only, **options)
        self.con.execute("SET TimeZone = 'UTC'")

    @classmethod
    def from_connection(cls, con: thresher.Connection, /) -> Self:
        """Use a connection that is open, with its tables and settings."""
        backend = cls()
        backend._can_reconnect = False
        backend.con = con
        return backend

    @staticmethod
    def _convert_kwargs(options: dict[str, Any]) -> None:
        for flag in {"read_only", "enable_external_access"} & options.keys():
            options[flag] = str(options[flag]).lower() in ("true", "1")

    @property
    def version(self) -> str:
        return thresher.__version__

    def raw_sql(self, query: Any, parameters: Any = None) -> thresher.Result:
        return self.con.execute(query if isinstance(query, str) else query.sql(self.dialect), parameters)

    @contextmanager
    def _safe_raw_sql(self, query: Any) -> Iterator[thresher.Result]:
        yield self.raw_sql(query)

    def _values(self, query: str, *parameters: object) -> list[str]:
        return [value for (value,) in self.raw_sql(query, parameters).fetchall()]

    # The catalog.

    @property
    def current_catalog(self) -> str:
        return self._values("SELECT current_database()")[0]

    @property
    def current_database(self) -> str:
        return self._values("SELECT current_schema()")[0]

    def list_catalogs(self, *, like: str | None = None) -> Any:
        return self._filter_with_like(self._values("SELECT database_name FROM duckdb_databases()"), like)

    def list_databases(self, *, like: str | None = None, catalog: str | None = None) -> Any:
        query = "SELECT DISTINCT schema_name FROM duckdb_schemas() WHERE $1 IS NULL OR database_name = $1"
        return self._filter_with_like(self._values(query, catalog), like)

    def list_tables(self, *, like: str | None = None, database: Any = None) -> Any:
        place = self._to_sqlglot_table(database)
        query = """
            SELECT table_name FROM information_schema.tables
            WHERE table_catalog IN ($1, 'temp') AND table_schema = $2"""
        names = self._values(query, place.catalog or self.current_catalog, place.db or self.current_database)
        return self._filter_with_like(names, like)

    def create_database(self, name: str, /, *, catalog: str | None = None, force: bool = False) -> None:
        self.raw_sql(f"CREATE SCHEMA {'IF NOT EXISTS ' * force}{_qualified(catalog, name)}")

    def drop_database(self, name: str, /, *, catalog: str | None = None, force: bool = False) -> None:
        self.raw_sql(f"DROP SCHEMA {'IF EXISTS ' * force}{_qualified(catalog, name)}")

    def _table_name(self, name: str, database: Any) -> str:
        place = self._to_sqlglot_table(database)
        return _qualified(place.catalog, place.db, name)

    def drop_table(self, name: str, /, *, database: Any = None, force: bool = False) -> None:
        self.raw_sql(f"DROP TABLE {'IF EXISTS ' * force}{self._table_name(name, database)}")

    def drop_view(self, name: str, /, *, database: Any = None, force: bool = False) -> None:
        self.raw_sql(f"DROP VIEW {'IF EXISTS ' * force}{self._table_name(name, database)}")

    def get_schema(self, table_name: str, *, catalog: str | None = None, database: str | None = None) -> Any:
        try:
            return self._get_schema_using_query(_qualified(catalog, database, table_name))
        except thresher.CatalogError as error:
            raise exceptions.TableNotFound(table_name) from error

    def _get_schema_using_query(self, query: str) -> Any:
        parse = self.compiler.type_mapper.from_string
        columns = self.raw_sql(f"DESCRIBE {query}").fetchall()
        return ibis.schema({name: parse(kind, nullable=null == "YES") for name, kind, null, *_ in columns})

    @contextmanager
    def _atomically(self) -> Iterator[None]:
        if self.con.in_transaction:
            yield
            return
        self.con.begin()
        try:
            yield
        except BaseException:
            self.con.rollback()
            raise
        self.con.commit()

    def create_table(
        self,
        name: str,
        /,
        obj: Any = None,
        *,
        schema: Any = None,
        database: Any = None,
        temp: bool = False,
        overwrite: bool = False,
    ) -> Any:
        if obj is None and schema is None:
            raise ValueError("Either `obj` or `schema` must be specified")
        rows: Any = obj if obj is None or isinstance(obj, ibis.Expr) else ibis.memtable(obj)
        schema = rows.schema() if schema is None else ibis.schema(schema)
        if schema.null_fields:
            raise exceptions.IbisTypeError(f"A table cannot have NULL typed columns: {schema.null_fields}")
        database = ("temp", "main") if temp else database
        columns = ", ".join(
            column.sql(self.dialect) for column in schema.to_sqlglot_column_defs(self.dialect)
        )
        target = self._table_name(name, database)
        # The rows may come from the table that they replace.
        staged = self._table_name(util.gen_name("table"), database) if overwrite else target
        if rows is not None:
            self._run_pre_execute_hooks(rows)
        with self._atomically():
            self.raw_sql(f"CREATE {'TEMPORARY ' if temp else ''}TABLE {staged} ({columns})")
            if rows is not None:
                self.raw_sql(
                    f"INSERT INTO {staged} ({', '.join(map(quoted, rows.columns))}) {self.compile(rows)}"
                )
            if overwrite:
                self.raw_sql(f"DROP TABLE IF EXISTS {target}; ALTER TABLE {staged} RENAME TO {quoted(name)}")
        return self.table(name, database=database)

    def insert(self, name: str, /, obj: Any, *, database: Any = None, overwrite: bool = False) -> None:
        """If it fails, the rows that it was to overwrite are still there."""
        with self._atomically():
            super().insert(name, obj, database=database, overwrite=overwrite)

    def _register_in_memory_table(self, op: Any) -> None:
        is_dataset = hasattr(op.data, "to_pyarrow_dataset")
        self.con.register(
            op.name, (op.data.to_pyarrow_dataset if is_dataset else op.data.to_pyarrow)(op.schema)
        )

    def _register_udfs(self, expr: Any) -> None:
        for node in expr.op().find(operations.ScalarUDF):
            if node.__input_type__ != InputType.BUILTIN:
                function = thresher.udf(return_type=node.dtype.to_pyarrow())(_on_arrays(node))
                self.con.register_function(function, type(node).__name__)

    # Results.

    def _run(self, expr: Any, params: Any, limit: Any) -> thresher.Result:
        self._run_pre_execute_hooks(expr)
        return self.raw_sql(self.compile(expr.as_table(), limit=limit, params=params))

    def to_pyarrow_batches(
        self, expr: Any, /, *, params: Any = None, limit: Any = None, chunk_size: int = 1_000_000, **_: Any
    ) -> pyarrow.RecordBatchReader:
        schema = expr.as_table().schema().to_pyarrow()
        batches = self._run(expr, params, limit).iter_batches(chunk_size)
        return pyarrow.RecordBatchReader.from_batches(
            schema, (_with_schema(each, schema) for each in batches)
        )

    def to_pyarrow(self, expr: Any, /, *, params: Any = None, limit: Any = None, **_: Any) -> Any:
        rows = self._run(expr, params, limit).to_arrow()
        return expr.__pyarrow_result__(_with_schema(rows, expr.as_table().schema().to_pyarrow()))

    def execute(self, expr: Any, /, *, params: Any = None, limit: Any = None, **_: Any) -> Any:
        import pandas
        from ibis.formats.pandas import PandasData

        rows = self._run(expr, params, limit).to_arrow()
        # As objects, integers with NULLs keep their digits, and lists do not become arrays of NumPy.
        frame = pandas.DataFrame(
            {
                name: column.to_pylist()
                if column.null_count or column.type.num_fields
                else column.to_pandas()
                for name, column in zip(rows.column_names, rows.columns, strict=True)
            }
        )
        return expr.__pandas_result__(PandasData.convert_table(frame, expr.as_table().schema()))

    # Files. The options are those of SQL's table functions and of COPY.

    def _read(
        self, function: str, paths: Path | Iterable[Path], name: str | None, options: dict[str, Any]
    ) -> Any:
        name = name or util.gen_name(function)
        values = [list(util.normalize_filenames(paths)), *options.values()]
        arguments = ", ".join(["?", *(f"{quoted(option)} := ?" for option in options)])
        self.con.sql(f"FROM {function}({arguments})", params=values).create_view(name)
        return self.table(name)

    def _typed(self, options: dict[str, Any]) -> dict[str, Any]:
        def spelled(columns: Mapping[str, Any]) -> dict[str, str]:
            to_string = self.compiler.type_mapper.to_string
            return {
                name: kind if isinstance(kind, str) else to_string(kind) for name, kind in columns.items()
            }

        return options | {key: spelled(options[key]) for key in ("columns", "types") if options.get(key)}

    def read_parquet(self, path: Any, /, *, table_name: str | None = None, **options: Any) -> Any:
        return self._read("read_parquet", path, table_name, options)

    def read_csv(self, path: Any, /, *, table_name: str | None = None, **options: Any) -> Any:
        return self._read("read_csv", path, table_name, self._typed(options))

    def read_json(self, path: Any, /, *, table_name: str | None = None, **options: Any) -> Any:
        return self._read("read_json", path, table_name, self._typed(options))

    def read_xlsx(self, path: Any, /, *, table_name: str | None = None, **options: Any) -> Any:
        return self._read("read_xlsx", path, table_name, options)

    def read_delta(self, path: Any, /, *, table_name: str | None = None, **options: Any) -> Any:
        return self._read("delta_scan", path, table_name, options)

    def _write(self, expr: Any, path: Path, params: Any, options: dict[str, Any]) -> None:
        self._run_pre_execute_hooks(expr)
        listed = ", ".join(
            f"{quoted(name)} {sqlglot.exp.convert(value).sql(self.dialect)}"
            for name, value in options.items()
        )
        target = quoted(fspath(path), "'")
        self.raw_sql(f"COPY ({self.compile(expr.as_table(), params=params)}) TO {target} ({listed})")

    def to_parquet(self, expr: Any, /, path: Path, *, params: Any = None, **options: Any) -> None:
        self._write(expr, path, params, {"format": "parquet"} | options)

    def to_csv(self, expr: Any, /, path: Path, *, params: Any = None, **options: Any) -> None:
        self._write(expr, path, params, {"format": "csv"} | options)

    def to_json(self, expr: Any, /, path: Path, *, params: Any = None, **options: Any) -> None:
        self._write(expr, path, params, {"format": "json", "array": True} | options)

    def to_xlsx(self, expr: Any, /, path: Path, *, params: Any = None, **options: Any) -> None:
        self._write(expr, path, params, {"format": "xlsx"} | options)


def _qualified(*names: str | None) -> str:
    return ".".join(quoted(name) for name in names if name)


def _with_schema(rows: Any, schema: pyarrow.Schema) -> Any:
    """A table or a batch with the types that Ibis has inferred, which may be narrower than the engine's."""
    columns = [
        pyarrow.nulls(len(rows))
        if pyarrow.types.is_null(field.type)
        else pyarrow.array([value and str(value) for value in column.to_pylist()], field.type)
        if getattr(column.type, "extension_name", "") == "arrow.uuid"
        else column.cast(field.type)
        for column, field in zip(rows.columns, schema, strict=True)
    ]
    return type(rows).from_arrays(columns, schema=schema)


def _on_arrays(node: Any) -> Any:
    """A function of Python's values gives NULL for a NULL, unless it has `null_handling="special"`."""
    function = node.__func__
    if node.__input_type__ == InputType.PYARROW:
        return function
    if node.__input_type__ == InputType.PANDAS:
        return lambda *arrays: function(*(array.to_pandas() for array in arrays))
    sees_nulls = node.__config__.get("null_handling") == "special"
    return lambda *arrays: [
        function(*row) if sees_nulls or None not in row else None
        for row in zip(*(array.to_pylist(maps_as_pydicts="strict") for array in arrays), strict=True)
    ]
