import thresher
from benchmarks.model import Query, Run, quoted, sample


def prepare(query: Query, threads: int) -> Run:
    if query.cluster:
        connection = thresher.connect(runner="ray", address=query.cluster)
    else:
        connection = thresher.connect(threads=threads, memory_limit=query.memory_limit)
    if not query.is_cached:
        connection.execute("SET enable_external_file_cache = false")
    for name, path in query.parquet_places().items():
        connection.execute(
            f"CREATE {'TABLE' if query.is_loaded else 'VIEW'} {name} AS SELECT * FROM {quoted(path)}"
        )
    for name, path in query.lake_places().items():
        connection.execute(f"CREATE VIEW {name} AS FROM {query.lake}_scan({quoted(path)})")
    for name, table in query.load_arrow_tables().items():
        connection.register(name, table)
    if query.is_sampled:
        return lambda sql: sample(connection.sql(sql))
    if query.endpoint or query.lake:
        # `sql` would bind the query once more, which takes a round trip or a read of the table's metadata.
        return lambda sql: connection.execute(sql).to_arrow()
    return lambda sql: connection.sql(sql).to_arrow()
