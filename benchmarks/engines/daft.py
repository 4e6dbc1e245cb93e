import os
import sys

import daft
import pyarrow

from benchmarks.model import Query, Run


def prepare(query: Query, threads: int) -> Run:
    if query.cluster:
        import ray

        ray.init(address=query.cluster, runtime_env={"py_executable": sys.executable})
        daft.set_runner_ray(noop_if_initialized=True)
    else:
        daft.set_runner_native(num_threads=threads)
    loaded = {name: daft.from_arrow(table) for name, table in query.load_arrow_tables().items()}

    config = None
    if query.endpoint:
        keys = {"key_id": os.environ["AWS_ACCESS_KEY_ID"], "access_key": os.environ["AWS_SECRET_ACCESS_KEY"]}
        region = os.environ["AWS_REGION"]
        config = daft.io.IOConfig(s3=daft.io.S3Config(region, query.endpoint, use_ssl=False, **keys))

    def scans() -> dict[str, daft.DataFrame]:
        if query.lake:
            read = daft.read_deltalake if query.lake == "delta" else daft.read_iceberg
            return {name: read(path) for name, path in query.lake_places().items()}
        return {
            name: daft.read_parquet(path, io_config=config) for name, path in query.parquet_places().items()
        }

    if query.is_loaded:
        loaded |= {name: frame.collect() for name, frame in scans().items()}
    if query.endpoint:
        loaded |= scans()

    def run(sql: str) -> pyarrow.Table:
        frames = loaded if query.is_loaded or query.endpoint else loaded | scans()
        if asof := query.asof:
            joined = frames["l"].join_asof(frames["r"], on=asof.on, by=asof.by, suffix="_right")
            frames, sql = {"joined": joined}, asof.then
        return daft.sql(sql, register_globals=False, **frames).to_arrow()

    return run
