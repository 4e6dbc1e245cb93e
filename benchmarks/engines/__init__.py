"""One module for each engine, named after its package, with `prepare(query, threads) -> Run`."""

ENGINES = ["thresher", "duckdb", "polars", "datafusion", "daft", "chdb"]
