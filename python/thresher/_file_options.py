"""The keywords of the readers and the writers of files, under the names of SQL or of Polars."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from thresher import _nodes
from thresher._arguments import in_range
from thresher._engine import Expression
from thresher._nodes import Node, constant
from thresher._query import ALL_COLUMNS, Query, derive
from thresher._types import is_type, sql_type
from thresher.errors import NotSupportedError

#: SQL's name for each option that Polars names differently.
_SQL_NAMES = {
    "separator": "delim",
    "has_header": "header",
    "include_header": "header",
    "null_values": "nullstr",
    "null_value": "null",
    "quote_char": "quote",
    "comment_prefix": "comment",
    "skip_rows": "skip",
    "skip_lines": "skip",
    "new_columns": "names",
    "schema_overrides": "types",
    "schema": "columns",
    "include_file_paths": "filename",
    "date_format": "dateformat",
    "datetime_format": "timestampformat",
    "line_terminator": "new_line",
}
#: These only tune Polars, or ask for what is always done: types come from all rows, and include dates.
_IDLE = {
    "cache",
    "low_memory",
    "rechunk",
    "parallel",
    "use_statistics",
    "infer_schema_length",
    "try_parse_dates",
    "maintain_order",
}


def file_options(options: dict[str, object]) -> dict[str, Expression]:
    """The options for reading or writing a file, under SQL's names and without those that are None."""
    given = {name: value for name, value in options.items() if value is not None}
    if given.pop("infer_schema", True) is False or given.get("infer_schema_length") == 0:
        given["all_varchar"] = True
    if given.pop("decimal_comma", False):
        given["decimal_separator"] = ","
    if given.get("try_parse_dates") is False:
        raise NotSupportedError("Not supported: try_parse_dates=False. Give those columns the type String")
    if isinstance(given.get("null_values"), Mapping):
        raise NotSupportedError("Not supported: null_values for each column. Give a list for all of them")
    if given.get("encoding") == "utf8":
        del given["encoding"]
    return {
        _SQL_NAMES.get(name, name): constant(_with_sql_types(value))
        for name, value in given.items()
        if name not in _IDLE
    }


def _with_sql_types(value: Any) -> object:
    if isinstance(value, Mapping):
        return {key: _with_sql_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_sql_types, value))
    return "".join(sql_type(value)) if is_type(value) else value


class Adjustments:
    """The keywords of Polars' readers that are verbs here, such as `n_rows`."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.other_options = dict(options)
        self._columns = (
            self.other_options.pop("columns") if isinstance(options.get("columns"), list) else None
        )
        self._rows = self.other_options.pop("n_rows", None)
        self._index = self.other_options.pop("row_index_name", None)
        self._first_index = self.other_options.pop("row_index_offset", 0)

    def apply(self, query: Query) -> Query:
        if self._columns is not None:
            names = [query.input_names()[each] if isinstance(each, int) else each for each in self._columns]
            query = query.select([(_nodes.column(name), name) for name in names])
        if self._rows is not None:
            query = derive(query.as_select().limit(in_range("n_rows", self._rows, 0), 0), [query])
        if self._index is not None:
            number = Expression.call(
                "+", [Expression.call("row_number", []).over([], []), constant(self._first_index - 1)]
            )
            query = query.select([(Node("leaf", number), self._index), ALL_COLUMNS])
        return query
