import duckdb

from benchmarks.model import Query, Run, quoted


def connect(threads: int | None = None) -> duckdb.DuckDBPyConnection:
    """A connection that downloads nothing, and keeps nothing of a file from one query to the next."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "enable_external_file_cache": False}
    )
    connection.execute("SET enable_progress_bar = false")
    if threads:
        connection.execute(f"SET threads = {threads}")
    return connection


def prepare(query: Query, threads: int) -> Run:
    connection = connect(threads)
    for name, path in query.tables.items():
        connection.execute(f"CREATE VIEW {name} AS SELECT * FROM {quoted(path)}")
    return lambda: connection.execute(query.sql).to_arrow_table()
