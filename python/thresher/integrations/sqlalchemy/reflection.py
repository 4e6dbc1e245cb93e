"""What an inspector asks of a dialect, from the system's table functions."""

from __future__ import annotations

import re
from typing import Any

from sqlalchemy import Connection, RowMapping, exc
from sqlalchemy.engine import default, reflection

from thresher.integrations.sqlalchemy.column_types import reflected_type

_RELATIONS = """(
    SELECT database_name, schema_name, table_name, comment FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, view_name, comment FROM duckdb_views())"""


def _rows(connection: Connection, source: str, schema: str | None, **names: str) -> list[RowMapping]:
    """The rows of one schema, which may be `catalog.schema`, whose columns have these names in any case."""
    place = (
        "database_name = current_database() AND schema_name = current_schema()"
        if schema is None
        else "(database_name = current_database() AND lower(schema_name) = lower($1)"
        " OR lower(database_name || '.' || schema_name) = lower($1))"
    )
    values = ([] if schema is None else [schema]) + list(names.values())
    first = len(values) - len(names) + 1
    tests = "".join(f" AND lower({column}) = lower(${number})" for number, column in enumerate(names, first))
    result = connection.exec_driver_sql(f"FROM {source} WHERE {place}{tests}", tuple(map(str, values)))
    return list(result.mappings())


def _find(connection: Connection, name: str, schema: str | None) -> RowMapping | None:
    """A temporary table hides another."""
    for place in ["temp.main", None] if schema is None else [schema]:
        for row in _rows(connection, _RELATIONS, place, table_name=name):
            return row
    return None


def _table(connection: Connection, name: str, schema: str | None) -> RowMapping:
    if (found := _find(connection, name, schema)) is None:
        raise exc.NoSuchTableError(name if schema is None else f"{schema}.{name}")
    return found


def _parts(
    connection: Connection, source: str, name: str, schema: str | None, **names: str
) -> list[RowMapping]:
    table = _table(connection, name, schema)
    return _rows(
        connection, source, f"{table['database_name']}.{table['schema_name']}", table_name=name, **names
    )


def _constraints(connection: Connection, kind: str, name: str, schema: str | None) -> list[RowMapping]:
    found = _parts(connection, "duckdb_constraints()", name, schema, constraint_type=kind)
    return sorted(found, key=lambda row: row["constraint_name"])


def _names(connection: Connection, kind: str, schema: str | None) -> list[str]:
    return sorted(row[f"{kind}_name"] for row in _rows(connection, f"duckdb_{kind}s()", schema))


class Reflection(default.DefaultDialect):
    @reflection.cache
    def get_schema_names(self, connection: Connection, **options: Any) -> list[str]:
        query = """
            SELECT if(database_name = current_database(), schema_name, database_name || '.' || schema_name)
            FROM duckdb_schemas() WHERE database_name <> 'temp' ORDER BY ALL"""
        return list(connection.exec_driver_sql(query).scalars())

    @reflection.cache
    def has_table(self, connection: Connection, table_name: str, schema: str | None = None, **_: Any) -> bool:
        self._ensure_has_table_connection(connection)
        return _find(connection, table_name, schema) is not None

    @reflection.cache
    def has_sequence(
        self, connection: Connection, sequence_name: str, schema: str | None = None, **_: Any
    ) -> bool:
        return bool(_rows(connection, "duckdb_sequences()", schema, sequence_name=sequence_name))

    @reflection.cache
    def get_table_names(self, connection: Connection, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, "table", schema)

    @reflection.cache
    def get_view_names(self, connection: Connection, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, "view", schema)

    @reflection.cache
    def get_sequence_names(self, connection: Connection, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, "sequence", schema)

    def get_temp_table_names(self, connection: Connection, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, "table", "temp.main")

    def get_temp_view_names(self, connection: Connection, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, "view", "temp.main")

    @reflection.cache
    def get_view_definition(
        self, connection: Connection, view_name: str, schema: str | None = None, **_: Any
    ) -> str:
        for view in _rows(connection, "duckdb_views()", schema, view_name=view_name):
            return str(view["sql"])
        raise exc.NoSuchTableError(view_name)

    @reflection.cache
    def get_table_comment(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        return {"text": _table(connection, table_name, schema)["comment"]}

    @reflection.cache
    def get_columns(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        columns = []
        for row in _parts(connection, "duckdb_columns()", table_name, schema):
            value = None if row["is_generated"] else row["column_default"]
            column = {
                "name": row["column_name"],
                "type": reflected_type(row["data_type"]),
                "nullable": row["is_nullable"],
                "default": value,
                "autoincrement": value is not None and value.startswith("nextval("),
                "comment": row["comment"],
            }
            if row["is_generated"]:
                column["computed"] = {"sqltext": row["generation_expression"], "persisted": False}
            columns.append(column)
        return columns

    @reflection.cache
    def get_pk_constraint(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        for key in _constraints(connection, "PRIMARY KEY", table_name, schema):
            return {"name": key["constraint_name"], "constrained_columns": key["constraint_column_names"]}
        return {"name": None, "constrained_columns": []}

    @reflection.cache
    def get_foreign_keys(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        return [
            {
                "name": key["constraint_name"],
                "constrained_columns": key["constraint_column_names"],
                "referred_schema": schema,
                "referred_table": key["referenced_table"],
                "referred_columns": key["referenced_column_names"],
                "options": {},
            }
            for key in _constraints(connection, "FOREIGN KEY", table_name, schema)
        ]

    @reflection.cache
    def get_unique_constraints(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        return [
            {"name": key["constraint_name"], "column_names": key["constraint_column_names"]}
            for key in _constraints(connection, "UNIQUE", table_name, schema)
        ]

    @reflection.cache
    def get_check_constraints(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        return [
            {"name": check["constraint_name"], "sqltext": check["expression"]}
            for check in _constraints(connection, "CHECK", table_name, schema)
        ]

    @reflection.cache
    def get_indexes(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        source = "(SELECT * REPLACE (expressions::VARCHAR[] AS expressions) FROM duckdb_indexes())"
        indexes = []
        for row in sorted(_parts(connection, source, table_name, schema), key=lambda row: row["index_name"]):
            names = [_column_name(expression) for expression in row["expressions"]]
            index = {"name": row["index_name"], "column_names": names, "unique": row["is_unique"]}
            indexes.append(index | ({"expressions": row["expressions"]} if None in names else {}))
        return indexes


def _column_name(expression: str) -> str | None:
    if re.fullmatch(r'"([^"]|"")*"', expression):
        return expression[1:-1].replace('""', '"')
    return expression if expression.isidentifier() else None
