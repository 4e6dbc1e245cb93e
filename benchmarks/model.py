"""What workloads, engines and the runner agree on."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from shutil import rmtree

import pyarrow
import pyarrow.compute

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "data"
#: The one bucket of each local object store.
BUCKET = "data"
#: What DuckDB needs to read from each place.
DUCKDB_EXTENSIONS = {"s3": ["httpfs"], "lake": ["avro", "delta", "iceberg"]}


@dataclass(frozen=True)
class AsofJoin:
    """A left ASOF join of the tables `l` and `r`, for engines that have one but no SQL for it."""

    by: str
    on: str
    #: The query to run on the result, which is named `joined`; `r`'s clashing columns end in `_right`.
    then: str


@dataclass(frozen=True)
class Query:
    name: str
    #: In DuckDB's dialect.
    sql: str
    #: The file of each table: Parquet, or Arrow to be loaded into memory before the query is timed.
    tables: dict[str, Path]
    #: The same query for the engines whose dialect needs other words.
    dialects: dict[str, str] = field(default_factory=dict)
    asof: AsofJoin | None = None
    #: The same query with the sides of its join exchanged.
    swapped_sql: str | None = None
    #: In bytes.
    memory_limit: int | None = None
    #: Whether the result is too large to keep, and only `sample` of it is compared.
    is_sampled: bool = False
    #: Whether each engine loads the Parquet files into tables of its own before the query is timed.
    is_loaded: bool = False
    #: Whether each engine keeps its default caches of files. The first two runs are then reported apart.
    is_cached: bool = False
    #: The address of the Ray cluster that runs it.
    cluster: str | None = None
    #: The URL of an S3 server whose bucket has the Parquet files under their names, to be read there.
    endpoint: str | None = None
    #: "delta" or "iceberg", if `tables` are the folders of such tables.
    lake: str | None = None
    #: The Parquet files of those tables, with the rows that they have deleted.
    plain_tables: dict[str, Path] | None = None
    #: What is compared of a large result. It is not timed.
    digest: Callable[[pyarrow.Table], pyarrow.Table] | None = None

    def parquet_files(self) -> dict[str, Path]:
        return {name: path for name, path in self.tables.items() if path.suffix == ".parquet"}

    def parquet_places(self) -> dict[str, str]:
        """The path or the URL from which an engine reads each."""
        files = self.parquet_files().items()
        return {name: f"s3://{BUCKET}/{path.name}" if self.endpoint else str(path) for name, path in files}

    def lake_places(self) -> dict[str, str]:
        """The folder of each Delta table, or the current metadata file of each Iceberg table."""
        if self.lake != "iceberg":
            return {name: str(path) for name, path in self.tables.items() if self.lake}
        hints = {name: path / "metadata" / "version-hint.text" for name, path in self.tables.items()}
        return {
            name: str(hint.with_name(f"v{hint.read_text()}.metadata.json")) for name, hint in hints.items()
        }

    def load_arrow_tables(self) -> dict[str, pyarrow.Table]:
        files = {name: path for name, path in self.tables.items() if path.suffix == ".arrow"}
        return {
            name: pyarrow.ipc.open_file(pyarrow.OSFile(str(path))).read_all() for name, path in files.items()
        }


#: Plans and runs SQL from the start, and gives its whole result.
Run = Callable[[str], pyarrow.Table]


def sample(stream: object) -> pyarrow.Table:
    """Reads an Arrow stream to its end, and keeps its last row and one in every 100,000."""
    rows: list[dict[str, object]] = []
    passed = 0
    for batch in pyarrow.RecordBatchReader.from_stream(stream):
        for row in range(-passed % 100_000, batch.num_rows, 100_000):
            rows += batch.slice(row, 1).to_pylist()
        passed += batch.num_rows
        last = batch.slice(batch.num_rows - 1)
    return pyarrow.Table.from_pylist(rows + last.to_pylist())


def totals(table: pyarrow.Table) -> pyarrow.Table:
    """The count of the rows, and the count and the sum of each column's numbers, but for NaN, or lengths."""
    sums = [float(table.num_rows)]
    for column in table.columns:
        is_number = pyarrow.types.is_primitive(column.type) or pyarrow.types.is_decimal(column.type)
        numbers = column if is_number else pyarrow.compute.utf8_length(column.cast(pyarrow.large_string()))
        doubles = numbers.cast(pyarrow.float64(), safe=False)
        doubles = doubles.filter(pyarrow.compute.invert(pyarrow.compute.is_nan(doubles)))
        sums += [float(len(doubles)), pyarrow.compute.sum(doubles).as_py()]
    return pyarrow.table({"total": sums})


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `folder` once it is complete."""
    partial = folder.with_name(f"{folder.name}.partial")
    rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    yield partial
    partial.rename(folder)


def wait_until_cacheable(paths: Iterable[Path]) -> None:
    """Engines do not cache a file that was written a moment ago: DuckDB waits longest, for ten seconds."""
    time.sleep(max([0.0, *(path.stat().st_ctime + 10 - time.time() for path in paths)]))


def quoted(path: Path | str) -> str:
    """The path as an SQL string."""
    return "'" + str(path).replace("'", "''") + "'"


def rounded(answer: pyarrow.Table) -> pyarrow.Table:
    """A count and a text, less what engines may differ in: a double's last digits, and the sign of NaN."""
    count, greatest = (column[0].as_py() for column in answer.columns)
    text = re.sub(
        r"(?=[\d.]{12})\d+\.\d+(e[-+]\d+)?", lambda number: f"{float(number[0]):.7g}", str(greatest)
    )
    return pyarrow.table({"count": [count], "greatest": [text.replace("-nan", "nan")]})
