"""The 22 queries of TPC-H, on Parquet files from three writers, and with rows shuffled or keys scattered."""

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet

from benchmarks.engines.duckdb import connect
from benchmarks.model import DATA, Query, building, quoted
from benchmarks.workloads.query_texts import query_texts

TABLES = ["region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"]
WRITERS = ["tpchgen", "duckdb", "pyarrow", "shuffled", "scattered"]


def rewrite_with_duckdb(source: Path, target: Path) -> None:
    connect().execute(f"COPY (FROM {quoted(source)}) TO {quoted(target)} (FORMAT parquet)")


def shuffle_rows(source: Path, target: Path) -> None:
    connect().execute(f"COPY (FROM {quoted(source)} t ORDER BY hash(t)) TO {quoted(target)}")


def scatter_keys(source: Path, target: Path) -> None:
    """Maps every key to a number of 63 bits."""
    names = [name for name in pyarrow.parquet.read_schema(source).names if name.endswith("key")]
    keys = ", ".join(f"(hash({name}::BIGINT) >> 1)::BIGINT AS {name}" for name in names)
    connect().execute(f"COPY (SELECT * REPLACE ({keys}) FROM {quoted(source)}) TO {quoted(target)}")


def rewrite_with_pyarrow(source: Path, target: Path) -> None:
    """Gives the row groups of `write_table`, without holding the whole table."""
    reader = pyarrow.parquet.ParquetFile(source)
    with pyarrow.parquet.ParquetWriter(target, reader.schema_arrow, compression="zstd") as writer:
        for batch in reader.iter_batches(batch_size=1024 * 1024):
            writer.write_batch(batch)


REWRITES = {
    "duckdb": rewrite_with_duckdb,
    "pyarrow": rewrite_with_pyarrow,
    "shuffled": shuffle_rows,
    "scattered": scatter_keys,
}


def generate(scale: float, writer: str = "tpchgen") -> Path:
    """The folder with a `<table>.parquet` for each table."""
    folder = DATA / "tpch" / f"{writer}-sf{scale:g}"
    if folder.exists():
        return folder
    print(f"Generating {folder}", file=sys.stderr)
    with building(folder) as partial:
        if writer == "tpchgen":
            generator = Path(sys.executable).with_name("tpchgen-cli")
            subprocess.run([generator, "parquet", "--quiet", "-s", f"{scale:g}", "-o", partial], check=True)
        else:
            for source in generate(scale).glob("*.parquet"):
                REWRITES[writer](source, partial / source.name)
    return folder


def queries(scale: float, writer: str, is_wanted: Callable[[str], bool]) -> list[Query]:
    def files_of(sql: str) -> dict[str, Path]:
        named = [table for table in TABLES if re.search(rf"\b{table}\b", sql)]
        return {table: generate(scale, writer) / f"{table}.parquet" for table in named}

    texts = {f"q{number}": sql for number, sql in query_texts("tpch").items()}
    return [Query(name, sql, files_of(sql)) for name, sql in texts.items() if is_wanted(name)]
