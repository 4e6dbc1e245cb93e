"""Delta and Iceberg tables: TPC-H with and without deleted rows, planning over many files, and a MERGE."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import fastavro
import pyarrow.parquet

import thresher
from benchmarks.model import DATA, Query, quoted
from benchmarks.report import Report
from benchmarks.runner import PLAIN, interpreter, run_queries
from benchmarks.workloads import tpch

#: Every peer reads these files.
WRITER = "duckdb"
ENGINES = ["thresher", "duckdb", "polars", "daft"]
#: Each layout's format and its version. All but the first two have 5% of their rows deleted.
LAYOUTS = {
    "delta": ("delta", ""),
    "iceberg": ("iceberg", "2"),
    "delta_vectors": ("delta", ""),
    "iceberg_positions": ("iceberg", "2"),
    "iceberg_vectors": ("iceberg", "3"),
    "iceberg_equality": ("iceberg", "2"),
}
CASES = [*LAYOUTS, "planning", "merge"]
COMMITS, FILES_A_COMMIT, MERGE_TARGET_ROWS = 100, 1000, 50_000_000


def by_peers(*actions: tuple[str, Path, Path, str]) -> str:
    script = Path(__file__).with_name("lake_tables.py")
    return subprocess.check_output(
        [interpreter("polars", "lake"), "-P", script, json.dumps(actions, default=str)], text=True
    )


def made(folder: Path, make: Callable[[], None]) -> Path:
    """Iceberg's paths are absolute, so a folder is filled where it stays, and then marked."""
    if not (folder / "complete").exists():
        print(f"Generating {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make()
        (folder / "complete").touch()
    return folder


def turn_into_equality_deletes(table: Path, source: Path, key: str, condition: str) -> None:
    """No library of Python writes these, so they take the place of the table's file of position deletes."""
    keys = thresher.sql(
        f"SELECT DISTINCT {key} FROM {quoted(source)} WHERE {condition} ORDER BY 1"
    ).to_arrow()
    field = keys.field(0).with_metadata({"PARQUET:field_id": "1"})
    pyarrow.parquet.write_table(keys.cast(pyarrow.schema([field])), path := table / "data" / "keys.parquet")
    for manifest in (table / "metadata").glob("*.avro"):
        with manifest.open("rb") as file:
            reader = fastavro.reader(file)
            entries = list(reader)
        if reader.metadata.get("content") == "deletes":
            (entry,) = entries
            assert isinstance(entry, dict)
            entry["data_file"] |= {"content": 2, "file_path": str(path), "equality_ids": [1]}
            entry["data_file"] |= {"record_count": len(keys), "file_size_in_bytes": path.stat().st_size}
            entry["data_file"] |= dict.fromkeys(["lower_bounds", "upper_bounds", "referenced_data_file"])
            size = manifest.stat().st_size
            with manifest.open("wb") as file:
                schema = json.loads(reader.metadata["avro.schema"])
                fastavro.writer(file, schema, entries, codec="deflate", metadata=reader.metadata)
            restate_size(manifest, size)


def restate_size(manifest: Path, old_size: int) -> None:
    for listing in manifest.parent.glob("snap-*.avro"):
        with listing.open("rb") as file:
            reader = fastavro.reader(file)
            entries = [entry for entry in reader if isinstance(entry, dict)]
        for entry in entries:
            if entry["manifest_path"].endswith(manifest.name):
                entry["manifest_length"] += manifest.stat().st_size - old_size
        with listing.open("wb") as file:
            fastavro.writer(
                file, json.loads(reader.metadata["avro.schema"]), entries, metadata=reader.metadata
            )


def tpch_tables(layout: str, scale: float) -> Path:
    """Plain files, which deltalake or pyiceberg has made tables of."""
    folder = DATA / "lake" / f"{layout}-sf{scale:g}"
    format, version = LAYOUTS[layout]
    sources = {folder / name: tpch.generate(scale, WRITER) / f"{name}.parquet" for name in tpch.TABLES}

    def make() -> None:
        actions = [format, *(["allow_vectors"] if layout == "delta_vectors" else [])]
        by_peers(
            *((action, source, table, version) for table, source in sources.items() for action in actions)
        )
        for table, source in sources.items():
            if layout == format or table.name in ("region", "nation"):
                continue
            key = pyarrow.parquet.read_schema(source).names[0]
            condition = f"hash({key}, '{table.name}') % 20 = 0"
            thresher.execute(f"DELETE FROM {quoted(table)} WHERE {condition}")
            if layout == "iceberg_equality":
                turn_into_equality_deletes(table, source, key, condition)

    return made(folder, make)


def many_files(format: str, scale: float) -> Query:
    """Each commit adds a file to each shop's partition, so only statistics tell where a time is."""
    commits = max(1, int(COMMITS * min(scale, 1)))
    folder = DATA / "lake" / f"{format}-{commits * FILES_A_COMMIT}-files"

    def make() -> None:
        for first in range(0, commits * FILES_A_COMMIT * 10, FILES_A_COMMIT * 10):
            rows = f"""SELECT i AS id, i // 10 % {FILES_A_COMMIT} AS shop, i / 8 AS total,
                'note ' || i AS note FROM range({first}, {first + FILES_A_COMMIT * 10}) r(i)"""
            thresher.execute(
                f"COPY ({rows}) TO {quoted(folder / 't')} (FORMAT {format}, PARTITION_BY shop, APPEND)"
            )

    sql = "SELECT count(*) AS n, sum(total) AS total FROM t WHERE id BETWEEN 5000 AND 5099"
    return Query(format, sql, {"t": made(folder, make) / "t"}, lake=format)


def merge(scale: float, threads: int) -> bool:
    """Half of the source's rows are new, and the others are spread over the whole table."""
    count = int(MERGE_TARGET_ROWS * min(scale, 1))
    folder = DATA / "lake" / f"merge-{count}"
    columns = "id, (hash(id, {0}) % 100000 / 100)::DOUBLE AS total, 'shop ' || hash(id) % 5000 AS shop"
    columns += ", TIMESTAMPTZ '2024-01-01' + to_seconds(id + {0}) AS placed"

    def make() -> None:
        ids = f"FROM range(0, {count}, 100) UNION ALL FROM range({count}, {count + count // 100})"
        thresher.sql(f"SELECT {columns.format(0)} FROM range({count}) r(id)").write_parquet(
            folder / "rows.parquet"
        )
        thresher.sql(f"SELECT {columns.format(1)} FROM ({ids}) r(id)").write_parquet(folder / "new.parquet")
        by_peers(("write", folder / "rows.parquet", folder / "t", ""))
        (folder / "rows.parquet").unlink()

    source, con = made(folder, make) / "new.parquet", thresher.connect(threads=threads)

    def ours(table: Path) -> float:
        start = time.perf_counter()
        con.execute(f"""MERGE INTO {quoted(table)} t USING {quoted(source)} s ON t.id = s.id
            WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT""")
        return time.perf_counter() - start

    def with_vectors(table: Path) -> float:
        by_peers(("allow_vectors", source, table, ""))
        return ours(table)

    ways: dict[str, Callable[[Path], float]] = {
        "deltalake": lambda table: float(by_peers(("merge", source, table, ""))),
        "thresher": ours,
        "thresher, with deletion vectors": with_vectors,
    }
    print(f"MERGE of {count // 50:,} rows into {count:,} in a Delta table\n")
    print("| writer | time | ratio |\n|---|--:|--:|")
    results = []
    for name, way in ways.items():
        with TemporaryDirectory(dir=DATA) as scratch:
            table = shutil.copytree(folder / "t", Path(scratch) / "t", copy_function=os.link)
            results.append(
                (way(table), con.sql(f"SELECT count(*), sum(hash(t)) FROM {quoted(table)} t").fetchall())
            )
        (peer, expected), (seconds, answer) = results[0], results[-1]
        print(
            f"| {name} | {seconds:.3g} s | {f'{peer / seconds:.2f}x' if answer == expected else 'differs'} |"
        )
    print()
    return all(answer == results[0][1] for _, answer in results)


def run(
    cases: Sequence[str], queries: list[Query], scale: float, engines: list[str], threads: int, timeout: float
) -> bool:
    """Returns whether Thresher gave every answer. `queries` are those of TPC-H on plain files."""
    engines = [engine for engine in engines if engine in ENGINES]
    is_right = True
    for case in cases:
        if case == "merge":
            is_right &= merge(scale, threads)
            continue
        if case == "planning":
            title, suite = (
                "A selective query over many files",
                [many_files(each, scale) for each in ("delta", "iceberg")],
            )
        else:
            title, folder = f"TPC-H from {case} tables, scale {scale:g}", tpch_tables(case, scale)
            suite = [
                replace(
                    query,
                    tables={name: folder / name for name in query.tables},
                    lake=LAYOUTS[case][0],
                    plain_tables=query.tables,
                )
                for query in queries
            ]
        print(f"{title}, {threads} threads: time, ratio to {engines[0]}, peak memory\n")
        has_plain = case != "planning" and "thresher" in engines
        report = Report([engines[0], *[PLAIN] * has_plain, *engines[1:]], [query.name for query in suite])
        for query, outcomes in run_queries(suite, engines, threads, timeout):
            report.add(query.name, outcomes)
        report.finish()
        is_right &= not report.thresher_failed()
    return is_right
