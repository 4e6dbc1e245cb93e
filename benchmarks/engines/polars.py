import os

import pyarrow

from benchmarks.model import Query, Run


def prepare(query: Query, threads: int) -> Run:
    # Polars sizes its pool when it is imported.
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    loaded = {name: polars.DataFrame(table).lazy() for name, table in query.load_arrow_tables().items()}

    def scans() -> dict[str, polars.LazyFrame]:
        if query.lake:
            return {
                name: getattr(polars, f"scan_{query.lake}")(path)
                for name, path in query.lake_places().items()
            }
        return {name: polars.scan_parquet(path) for name, path in query.parquet_places().items()}

    if query.is_loaded:
        loaded |= {name: frame.collect().lazy() for name, frame in scans().items()}

    if query.endpoint:
        loaded |= scans()

    def run(sql: str) -> pyarrow.Table:
        frames = loaded if query.is_loaded or query.endpoint else loaded | scans()
        if asof := query.asof:
            left, right = (frames[side].sort(asof.on) for side in "lr")
            joined = left.join_asof(right, on=asof.on, by=asof.by, check_sortedness=False)
            frames, sql = {"joined": joined}, asof.then
        return polars.SQLContext(frames).execute(sql).collect(engine="streaming").to_arrow()

    return run
