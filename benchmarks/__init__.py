"""Times Thresher and its peers on the same Parquet files. See docs/benchmarks.md."""
