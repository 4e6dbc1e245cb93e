"""The methods that store a frame's rows."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import Literal

from thresher import (
    _engine,
    _execution,
    _statements,
)
from thresher._arguments import Names, quoted
from thresher._dataframe.results import Results

TableMode = Literal["error", "append", "overwrite", "ignore"]
_MODE_OPTIONS: dict[str, dict[str, object]] = {
    "error": {},
    "append": {"append": True},
    "overwrite": {"overwrite": True},
    "ignore": {"if_not_exists": True},
}


class Writing(Results):
    """The methods of `DataFrame` that write files and tables."""

    def write_parquet(
        self,
        path: str | PathLike[str],
        *,
        compression: str | None = None,
        partition_by: Names | None = None,
        **options: object,
    ) -> int:
        """Write a Parquet file, or with `partition_by` a folder of them. Returns the number of rows.

        The other options are those of SQL's COPY, such as `row_group_size`.
        """
        return _execution.write(
            self._query, "parquet", path, partition_by, {"compression": compression, **options}
        )

    def write_csv(
        self, path: str | PathLike[str], *, partition_by: Names | None = None, **options: object
    ) -> int:
        """As `write_parquet`, but CSV, with options such as `header` and `delimiter`."""
        return _execution.write(self._query, "csv", path, partition_by, options)

    def write_json(
        self, path: str | PathLike[str], *, partition_by: Names | None = None, **options: object
    ) -> int:
        """As `write_parquet`, but JSON: an object on each line, or with `array=True` one array."""
        return _execution.write(self._query, "json", path, partition_by, options)

    def write_ipc(
        self, path: str | PathLike[str], *, partition_by: Names | None = None, **options: object
    ) -> int:
        """As `write_parquet`, but an Arrow IPC file."""
        return _execution.write(self._query, "arrow", path, partition_by, options)

    def write_excel(
        self, path: str | PathLike[str], worksheet: str | None = None, *, include_header: bool = True
    ) -> int:
        """Write a workbook with one sheet. Returns the number of rows."""
        return _execution.write(
            self._query, "xlsx", path, None, {"sheet": worksheet, "header": include_header}
        )

    def write_delta(
        self,
        target: str | PathLike[str],
        *,
        mode: TableMode = "error",
        partition_by: Names | None = None,
        table_properties: Mapping[str, str] | None = None,
    ) -> int:
        """Make a Delta table, or commit the rows to one, whose columns they match by name.

        `target` is its folder, or its name in an attached lake. `mode` says what happens if it exists.
        Returns the number of rows.
        """
        return self._write_table("delta", target, mode, partition_by, table_properties)

    def write_iceberg(
        self,
        target: str | PathLike[str],
        mode: TableMode = "error",
        *,
        partition_by: Names | None = None,
        table_properties: Mapping[str, str] | None = None,
    ) -> int:
        """As `write_delta`. A partition may be a transform, such as `"day(at)"` or `"bucket(16, id)"`."""
        return self._write_table("iceberg", target, mode, partition_by, table_properties)

    def _write_table(
        self,
        format: str,
        target: str | PathLike[str],
        mode: TableMode,
        partition_by: Names | None,
        properties: Mapping[str, str] | None,
    ) -> int:
        if mode not in _MODE_OPTIONS:
            raise ValueError(f"mode is one of {', '.join(map(repr, _MODE_OPTIONS))}, not {mode!r}")
        options = {**_MODE_OPTIONS[mode], "table_properties": dict(properties) if properties else None}
        return _execution.write(self._query, format, target, partition_by, options)

    # The names that Polars and DuckDB also have for them.
    sink_parquet = to_parquet = write_parquet
    sink_csv = to_csv = write_csv
    sink_ndjson = write_ndjson = write_json
    sink_ipc = write_ipc
    sink_delta = write_delta
    sink_iceberg = write_iceberg

    def insert_into(self, table_name: str) -> None:
        """Add the rows to a table of its connection, whose name may be qualified. Columns go by position."""
        self._store("INSERT INTO {}", table_name)

    def to_table(self, table_name: str) -> None:
        """Make a new table of its connection from the rows."""
        self._store("CREATE TABLE {} AS", table_name)

    def _store(self, statement: str, name: str) -> None:
        connection = self._query.connection
        is_qualified = (
            "." in name and not connection.native().has_table(name) and _engine.From.qualified_table(name)
        )
        sql = statement.format(name if is_qualified else quoted(name)) + ' FROM "thresher rows"'
        _statements.lazy_query(connection, sql, None, {"thresher rows": self})

    def create_view(self, name: str) -> None:
        """Make it a view of its connection, in place of any other of that name, for SQL to read."""
        _execution.create_view(self._query, name)
