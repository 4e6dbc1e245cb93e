"""The queries that read a table, files or Arrow data."""

from __future__ import annotations

import io
import os.path
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from thresher import _engine
from thresher._arguments import one_of
from thresher._arrays import table_of_columns
from thresher._deferred import source_of
from thresher._engine import Expression, From, Select
from thresher._file_options import Adjustments, file_options
from thresher._handle import ConnectionHandle
from thresher._progress import progress_bar
from thresher._query import Query, query_of_frame
from thresher.errors import InvalidInputError

#: A path, a glob such as "orders/*.parquet", or an open file.
Source = str | PathLike[str] | IO[bytes] | IO[str]
Paths = Source | Sequence[Source]


def read_table(connection: ConnectionHandle, name: str) -> Query:
    """A name with a dot is a table's own name, or else a path that exists, or else a qualified name."""
    is_literal = "." not in name or connection.native().has_table(name) or os.path.lexists(name)
    qualified = None if is_literal else From.qualified_table(name)
    return _scan(connection, qualified or From.table(name), reads_catalog=True)


def _sources_in(path: Paths) -> list[Any]:
    return [path] if is_one_source(path) else list(path)  # type: ignore[arg-type]


def is_one_source(path: Paths) -> bool:
    return isinstance(path, str | PathLike) or hasattr(path, "read")


def has_open_file(path: Paths) -> bool:
    return any(hasattr(source, "read") and not isinstance(source, PathLike) for source in _sources_in(path))


def read_files(connection: ConnectionHandle, function: str, path: Paths, options: dict[str, object]) -> Query:
    """`function` is a table function of SQL, such as `read_csv`. Open files are read now, and paths later."""
    sources = _sources_in(path)
    if not has_open_file(sources):
        return _scan_files(
            connection,
            function,
            fspath(sources[0]) if is_one_source(path) else [*map(fspath, sources)],
            options,
        )
    with TemporaryDirectory(prefix="thresher-") as folder:
        paths = [_path_of(source, Path(folder, str(number))) for number, source in enumerate(sources)]
        return query_of_frame(connection, _scan_files(connection, function, paths, options).materialize())


def in_order_of(earlier: Query, query: Query) -> Query:
    """The query with the columns of an earlier reading of its files first, in case those have changed."""
    places = {name: place for place, name in enumerate(earlier.columns())}
    query.last_fields = sorted(query.fields(), key=lambda field: places.get(field[0], len(places)))
    return query


def _path_of(source: Any, folder: Path) -> str:
    """An open file is copied into `folder`: a buffer in memory whole, and any other from its position."""
    if isinstance(source, str | PathLike):
        return str(fspath(source))
    folder.mkdir()
    copy = folder / type(source).__name__
    with copy.open("wb") as out:
        is_buffer = isinstance(source, io.BytesIO | io.StringIO)
        for piece in [source.getvalue()] if is_buffer else iter(lambda: source.read(1 << 20) or None, None):
            out.write(piece.encode() if isinstance(piece, str) else piece)
    return str(copy)


def _scan_files(
    connection: ConnectionHandle, function: str, paths: str | list[str], options: dict[str, object]
) -> Query:
    adjustments = Adjustments(options)
    given = file_options({"": paths, **adjustments.other_options})
    call = Expression.call(function, list(given.values()), list(given))
    return adjustments.apply(_scan(connection, From.function(call), reads_catalog=False))


def columns_of(
    data: Sequence[Any] | Mapping[str, object] | None, names: list[str] | None, orient: str | None
) -> Mapping[str, object]:
    """The values of each column. `DataFrame` documents the arguments."""
    if isinstance(data, Mapping):
        if names is None or data.keys() == set(names):
            return data if names is None else {name: data[name] for name in names}
        columns = list(data.values())
    elif not data:
        columns = [[] for _ in names or ()]
    elif isinstance(data[0], Mapping):
        keys = names or dict.fromkeys(key for row in data for key in row)
        return {key: [row.get(key) for row in data] for key in keys}
    elif not isinstance(data[0], list | tuple):
        columns = [data]
    else:
        default = (
            "row" if isinstance(data[0], tuple) or (names is not None and len(names) != len(data)) else "col"
        )
        has_rows = one_of("orient", orient or default, ["row", "col"]) == "row"
        columns = list(zip(*data, strict=True)) if has_rows else list(data)
    names = names or [f"column_{place}" for place in range(len(columns))]
    if len(names) != len(columns):
        raise InvalidInputError(f"There are {len(columns)} columns, but {len(names)} names")
    return dict(zip(names, columns, strict=True))


def from_arrow(connection: ConnectionHandle, data: object) -> Query:
    return query_of_frame(connection, _engine.Frame.of_source(source_of(data, "read")))


def from_pydict(connection: ConnectionHandle, data: Mapping[str, object]) -> Query:
    """Lists of Python's own values need no pyarrow."""
    are_lists = all(
        isinstance(name, str) and isinstance(values, list | tuple | range) for name, values in data.items()
    )
    if are_lists and data and (stream := _engine.stream_of_lists(dict(data))):
        return query_of_frame(connection, _engine.Frame.of_source(stream))
    return from_arrow(connection, table_of_columns(data.items()))


@progress_bar()
def _scan(connection: ConnectionHandle, source: From, *, reads_catalog: bool) -> Query:
    return Query(connection, Select.all_of(source).statement(), reads_catalog=reads_catalog)
