import thresher
from benchmarks.model import Query, Run, quoted


def prepare(query: Query, threads: int) -> Run:
    connection = thresher.connect(threads=threads)
    for name, path in query.tables.items():
        connection.execute(f"CREATE VIEW {name} AS SELECT * FROM {quoted(path)}")
    return lambda: connection.sql(query.sql).to_arrow()
