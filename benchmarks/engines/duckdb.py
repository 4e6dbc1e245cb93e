import os
from importlib import import_module
from pathlib import Path
from tempfile import gettempdir

import duckdb

from benchmarks.model import DUCKDB_EXTENSIONS, Query, Run, quoted, sample


def connect(threads: int | None = None) -> duckdb.DuckDBPyConnection:
    """A connection that downloads nothing, and keeps nothing of a file from one query to the next."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "enable_external_file_cache": False}
    )
    connection.execute("SET enable_progress_bar = false")
    if threads:
        connection.execute(f"SET threads = {threads}")
    return connection


def load_extensions(connection: duckdb.DuckDBPyConnection, place: str) -> None:
    for name in DUCKDB_EXTENSIONS[place]:
        folder = Path(import_module(f"duckdb_extension_{name}").__path__[0])
        connection.load_extension(str(next(folder.rglob(f"{name}.duckdb_extension"))))


def reach_s3(connection: duckdb.DuckDBPyConnection, endpoint: str) -> None:
    load_extensions(connection, "s3")
    keys = f"KEY_ID '{os.environ['AWS_ACCESS_KEY_ID']}', SECRET '{os.environ['AWS_SECRET_ACCESS_KEY']}'"
    server = f"ENDPOINT '{endpoint.removeprefix('http://')}', USE_SSL false, URL_STYLE 'path'"
    connection.execute(f"CREATE SECRET (TYPE s3, {keys}, {server}); SET parquet_metadata_cache = true")


def prepare(query: Query, threads: int) -> Run:
    connection = connect(threads)
    if query.is_cached:
        connection.execute("SET enable_external_file_cache = true")
    if query.endpoint:
        reach_s3(connection, query.endpoint)
    if query.memory_limit:
        connection.execute(f"SET memory_limit = '{query.memory_limit}B'")
        connection.execute(f"SET temp_directory = {quoted(Path(gettempdir()) / 'duckdb')}")
    for name, path in query.parquet_places().items():
        connection.execute(
            f"CREATE {'TABLE' if query.is_loaded else 'VIEW'} {name} AS SELECT * FROM {quoted(path)}"
        )
    if query.lake:
        load_extensions(connection, "lake")
    for name, path in query.lake_places().items():
        connection.execute(f"CREATE VIEW {name} AS FROM {query.lake}_scan({quoted(path)})")
    for name, table in query.load_arrow_tables().items():
        connection.register(name, table)
    if query.is_sampled:
        return lambda sql: sample(connection.sql(sql).to_arrow_reader(2048))
    if query.endpoint or query.lake:
        return lambda sql: connection.execute(sql).to_arrow_table()
    return lambda sql: connection.sql(sql).to_arrow_table()
