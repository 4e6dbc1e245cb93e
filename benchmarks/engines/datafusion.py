import datafusion

from benchmarks.model import Query, Run


def prepare(query: Query, threads: int) -> Run:
    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    context.sql("SET datafusion.runtime.metadata_cache_limit = '0K'")
    for name, path in query.tables.items():
        context.register_parquet(name, str(path))
    return lambda: context.sql(query.sql).to_arrow_table()
