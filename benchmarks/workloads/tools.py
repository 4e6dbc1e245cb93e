"""Work through other tools and formats, beside the peer that each one's users would otherwise choose."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import duckdb

import thresher
from benchmarks.environments import python_with
from benchmarks.model import DATA

CASES = ["xlsx", "dbt", "embeddings"]
SHEET_ROWS, ORDERS_A_MONTH, EMBEDDINGS, DIMENSIONS = 1_000_000, 20_000_000, 1_000_000, 384

WRITE_SHEET = """
import datetime, sys, xlsxwriter
with xlsxwriter.Workbook(sys.argv[1], {"default_date_format": "yyyy-mm-dd"}) as book:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, ["id", "shop", "note", "total", "day", "paid"])
    for i in range(int(sys.argv[2])):
        day = datetime.date(2020, 1, 1) + datetime.timedelta(i % 1500)
        sheet.write_row(i + 1, 0, [i, f"shop {i % 200}", f"note {i * 7919}", i % 5000 / 8, day, i % 3 == 0])
"""
READ_SHEET = """
import sys, time, polars
start = time.perf_counter()
rows = polars.read_excel(sys.argv[1], engine="calamine")
print(time.perf_counter() - start, rows["total"].sum(), rows["note"].n_unique(), rows["day"].max())
"""
T = TypeVar("T")
#: What Thresher and the peer took, and whether their answers agree.
Comparison = tuple[float, float, bool]


def timed(action: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def xlsx(folder: Path, scale: float, threads: int) -> dict[str, Comparison]:
    python = python_with("calamine", ["polars==2.2.0", "fastexcel==0.22.0", "xlsxwriter==3.3.7"])
    path = DATA / f"sheet-{min(SHEET_ROWS, int(SHEET_ROWS * scale))}.xlsx"
    if not path.exists():
        subprocess.run([python, "-c", WRITE_SHEET, folder / path.name, path.stem.split("-")[1]], check=True)
        (folder / path.name).rename(path)
    con = thresher.connect(threads=threads)
    seconds, _ = timed(lambda: con.execute("CREATE TABLE t AS FROM read_xlsx(?)", [str(path)]))
    (ours,) = con.sql("SELECT sum(total), count(DISTINCT note), max(day) FROM t").fetchall()
    peer, *theirs = subprocess.check_output([python, "-c", READ_SHEET, path], text=True).split()
    return {"xlsx, beside Polars with calamine": (seconds, float(peer), list(map(str, ours)) == theirs)}


def dbt(folder: Path, scale: float, threads: int) -> dict[str, Comparison]:
    """The time of the models, seeds, snapshots and tests, as dbt reports it, without its own start."""
    wanted = ["dbt-core==1.11.17", "dbt-duckdb==1.12.0", f"duckdb=={duckdb.__version__}", "nanobind-backend"]
    python = python_with("dbt", wanted)
    subprocess.run(
        ["cmake", "--install", "build/release", "--prefix", python.parents[1]],
        check=True,
        capture_output=True,
    )
    project = shutil.copytree("examples/dbt", folder / "shop")
    outputs = {
        engine: {"type": engine, "path": f"shop.{engine}", "threads": 4, "settings": {"threads": threads}}
        for engine in ("thresher", "duckdb")
    }
    (project / "profiles.yml").write_text(json.dumps({"shop": {"target": "thresher", "outputs": outputs}}))

    def call(*arguments: str) -> float:
        environment = os.environ | {"DO_NOT_TRACK": "1"}
        subprocess.run(
            [python.with_name("dbt"), *arguments],
            cwd=project,
            env=environment,
            check=True,
            capture_output=True,
        )
        return float(json.loads((project / "target" / "run_results.json").read_text())["elapsed_time"])

    def build(engine: str) -> tuple[float, object]:
        seconds = call("build", "--target", engine)
        return seconds, thresher.read_parquet(project / "daily_revenue.parquet").sort(
            "day", "city", "category"
        ).fetchall()

    results = {}
    for month, name in enumerate(["first", "incremental"]):
        call(
            "run-operation",
            "generate",
            "--args",
            f"{{month: {month}, orders: {int(ORDERS_A_MONTH * scale)}}}",
        )
        (ours, our_rows), (peer, their_rows) = build("thresher"), build("duckdb")
        results[f"{name} dbt build, beside dbt-duckdb"] = ours, peer, our_rows == their_rows
    return results


def embeddings(folder: Path, scale: float, threads: int) -> dict[str, Comparison]:
    import numpy
    import pyarrow

    values = numpy.random.default_rng(1).random(int(EMBEDDINGS * scale) * DIMENSIONS, numpy.float32)
    vectors = pyarrow.FixedSizeListArray.from_arrays(values, DIMENSIONS)
    rows = pyarrow.table({"id": numpy.arange(len(vectors)), "vector": vectors})
    wanted = f"{values[:DIMENSIONS].tolist()}::FLOAT[{DIMENSIONS}]"
    query = f"SELECT id FROM t ORDER BY array_cosine_distance(vector, {wanted}) LIMIT 10"

    def search(con: Any) -> tuple[float, object]:
        return timed(lambda: con.execute(query).fetchall())

    connections: list[Any] = [thresher.connect(threads=threads), duckdb.connect(config={"threads": threads})]
    for con in connections:
        con.register("rows", rows)
        con.execute(f"CREATE TABLE t AS SELECT id, vector::FLOAT[{DIMENSIONS}] AS vector FROM rows")
    # The engines take turns, so that a change in the machine's speed hits both.
    rounds = [[search(con) for con in connections] for _ in range(5)]
    (ours, our_rows), (peer, their_rows) = (min(runs) for runs in zip(*rounds, strict=True))
    return {"top 10 embeddings, beside DuckDB": (ours, peer, our_rows == their_rows)}


def run(cases: Sequence[str], scale: float, threads: int) -> bool:
    """Returns whether Thresher gave the peers' answers."""
    print(
        f"Tools, scale {scale:g}, {threads} threads\n\n| work | Thresher | peer | ratio |\n|---|--:|--:|--:|"
    )
    DATA.mkdir(exist_ok=True)
    is_right = True
    for case in cases:
        with TemporaryDirectory(prefix="tools-", dir=DATA) as folder:
            measure = {"xlsx": xlsx, "dbt": dbt, "embeddings": embeddings}[case]
            for name, (ours, peer, agrees) in measure(Path(folder), scale, threads).items():
                ratio = f"{peer / ours:.2f}x" if agrees else "differs"
                print(f"| {name} | {ours:.3g} s | {peer:.3g} s | {ratio} |")
                is_right &= agrees
    return is_right
