"""Each engine on a database file of its own, with durable commits. Every step runs in a new process."""

import multiprocessing
import os
import random
import shutil
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import duckdb

import thresher
from benchmarks.answers import Row, difference
from benchmarks.model import DATA, quoted
from benchmarks.workloads import clickbench, tpch
from benchmarks.workloads.query_texts import query_texts

CASES = ["tpch", "clickbench", "merge", "points", "churn"]
ENGINES = ["thresher", "duckdb"]
TPCH_SCALE = 10
MERGED_INTO, MERGED = 50_000_000, 1_000_000
POINT_TABLE, POINT_STATEMENTS = 10_000_000, 1000
CHURNED_TABLE, CHANGES, CHANGES_PER_COMMIT = 5_000_000, 100_000, 100

ORDERS = """CREATE TABLE orders
    (id BIGINT PRIMARY KEY, customer INTEGER, total DOUBLE, status VARCHAR, note VARCHAR)"""
#: Row i of the orders, in words that SQLite has too.
ORDER = """{key} AS id, i * 7919 % 1000003 AS customer, i * 31 % 50000 / 100.0 AS total,
    CASE i % 5 WHEN 0 THEN 'open' WHEN 1 THEN 'paid' ELSE 'sent' END AS status,
    'order note ' || (i * 13) AS note"""
#: The key of row i is i times one of these, modulo the prime.
KEY_FACTORS, KEY_PRIME = {"ordered": 1, "scattered": 2654435761}, 4294967311
CHECKSUM = "SELECT count(*), sum(customer), sum(length(status) + length(note)), sum(id % 1000) FROM orders"
SCANS = [
    "SELECT sum(total) FROM orders",
    "SELECT status, count(*), avg(total) FROM orders WHERE total > 100 GROUP BY status ORDER BY status",
    "SELECT count(*) FROM orders WHERE note LIKE '%77%' AND customer < 500000",
]
WRITES = {
    "MERGE": """MERGE INTO orders USING changes ON orders.id = changes.id
        WHEN MATCHED THEN UPDATE SET total = changes.total, status = changes.status
        WHEN NOT MATCHED THEN INSERT""",
    "upsert": """INSERT INTO orders FROM changes
        ON CONFLICT (id) DO UPDATE SET total = excluded.total, status = excluded.status""",
}

T = TypeVar("T")


@dataclass(frozen=True)
class File:
    engine: str
    path: Path
    threads: int

    def connect(self, memory_limit: str | None = None) -> Any:
        if self.engine == "sqlite":
            connection = sqlite3.connect(self.path, isolation_level=None)
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            return connection
        if self.engine == "thresher":
            return thresher.connect(self.path, threads=self.threads, memory_limit=memory_limit)
        config: dict[str, Any] = {"threads": self.threads, "autoinstall_known_extensions": False}
        peer = duckdb.connect(
            self.path, config=config | ({"memory_limit": memory_limit} if memory_limit else {})
        )
        return peer.execute("SET enable_progress_bar = false")

    def megabytes(self) -> float:
        return self.path.stat().st_size / 1e6

    def allocated_megabytes(self) -> float:
        return self.path.stat().st_blocks * 512 / 1e6


@dataclass
class Outcome:
    seconds: float
    rows: list[Row] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)


def in_new_process(step: Callable[..., T], *arguments: object) -> T:
    os.sync()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(step, *arguments).result()


def timed(connection: Any, sql: str) -> Outcome:
    start = time.perf_counter()
    result = connection.execute(sql)
    rows = result.fetchall()
    return Outcome(time.perf_counter() - start, rows, [column[0] for column in result.description or []])


def write(file: File, statements: Sequence[str], check: str, memory_limit: str | None = None) -> Outcome:
    """Times the statements, and the closing, in which an engine may write what it has only logged."""
    connection = file.connect(memory_limit)
    start = time.perf_counter()
    for sql in statements:
        connection.execute(sql)
    connection.close()
    seconds = time.perf_counter() - start
    connection = file.connect()
    rows = connection.execute(check).fetchall()
    connection.close()
    return Outcome(seconds, rows)


def first_and_warm(file: File, sql: str) -> tuple[Outcome, Outcome]:
    """The first includes opening the file."""
    start = time.perf_counter()
    connection = file.connect()
    first = timed(connection, sql)
    first.seconds = time.perf_counter() - start
    return first, min((timed(connection, sql) for _ in range(3)), key=lambda outcome: outcome.seconds)


def fill_orders(file: File, rows: int, key_factor: int = 1) -> Outcome:
    key = f"i * {key_factor} % {KEY_PRIME}"
    numbers = f"range({rows}) r(i)"
    if file.engine == "sqlite":
        numbers = (
            f"(WITH RECURSIVE r(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r LIMIT {rows}) SELECT i FROM r)"
        )
    # Only under this name is SQLite's key the row's own.
    create = ORDERS.replace("BIGINT", "INTEGER") if file.engine == "sqlite" else ORDERS
    order = " ORDER BY id" if file.engine == "sqlite" else ""
    insert = f"INSERT INTO orders SELECT {ORDER.format(key=key)} FROM {numbers}{order}"
    return in_new_process(write, file, [create, insert], CHECKSUM)


def point_statements(file: File, rows: int, key_factor: int) -> dict[str, Outcome]:
    """The mean time of each kind. Only the last kind commits after every statement."""
    connection = file.connect()
    places = random.Random(0).sample(range(rows), min(rows, 4 * POINT_STATEMENTS))
    ids = [i * key_factor % KEY_PRIME for i in places]
    kinds = {
        "SELECT": "SELECT * FROM orders WHERE id = ?",
        "UPDATE": "UPDATE orders SET total = total + 1, status = 'paid' WHERE id = ?",
        "DELETE": "DELETE FROM orders WHERE id = ?",
        "one-row commit": "INSERT INTO orders VALUES (-1 - ?, 1, 1.5, 'open', 'a new order')",
    }
    connection.execute(CHECKSUM).fetchall()
    outcomes = {}
    for number, (kind, sql) in enumerate(kinds.items()):
        some = ids[number :: len(kinds)]
        is_one_transaction = kind in ("UPDATE", "DELETE")
        start = time.perf_counter()
        if is_one_transaction:
            connection.execute("BEGIN")
        found = [connection.execute(sql, [each]).fetchall() for each in some]
        if is_one_transaction:
            connection.execute("COMMIT")
        seconds = (time.perf_counter() - start) / len(some)
        answer = [row for (row,) in found] if kind == "SELECT" else connection.execute(CHECKSUM).fetchall()
        outcomes[kind] = Outcome(seconds, answer)
    connection.close()
    return outcomes


def churn(file: File, rows: int, changes: int) -> Outcome:
    rng = random.Random(0)
    connection = file.connect()
    start = time.perf_counter()
    for first in range(0, changes, CHANGES_PER_COMMIT):
        connection.execute("BEGIN")
        for number in range(first, first + CHANGES_PER_COMMIT):
            sql, key = [
                ("UPDATE orders SET total = total + 1, status = 'paid' WHERE id = ?", rng.randrange(rows)),
                ("DELETE FROM orders WHERE id = ?", rng.randrange(rows)),
                ("INSERT INTO orders VALUES (?, 1, 1.5, 'open', 'a new order')", rows + number),
            ][number % 3]
            connection.execute(sql, [key])
        connection.execute("COMMIT")
    outcome = Outcome((time.perf_counter() - start) / changes, connection.execute(CHECKSUM).fetchall())
    connection.close()
    return outcome


def scans(files: Sequence[File], sql: str) -> list[Outcome]:
    """The fastest run on each file. They take turns, so that a change in the machine's speed hits all."""
    connections = [file.connect() for file in files]
    rounds = [[timed(connection, sql) for connection in connections] for _ in range(15)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


class Run:
    def __init__(self, folder: Path, scale: float, threads: int) -> None:
        self.folder, self.scale, self.threads = folder, scale, threads
        self.problems: list[str] = []

    def files(self, name: str, engines: Sequence[str] = ENGINES) -> list[File]:
        return [File(engine, self.folder / f"{name}.{engine}", self.threads) for engine in engines]

    def show(self, title: str, figures: Sequence[float], unit: str) -> None:
        cells = [f"{figure:.4g} {unit}" for figure in figures] + [""]
        print(f"| {title} | {' | '.join(cells[:3])} | {figures[1] / figures[0]:.2f} |", flush=True)

    def check(self, title: str, outcomes: Sequence[Outcome], sql: str = "") -> list[float]:
        """Returns their times."""
        for other in outcomes[1:]:
            if problem := difference(sql, other.columns, other.rows, outcomes[0].rows):
                self.problems.append(f"- {title} differs: {problem}")
        return [outcome.seconds for outcome in outcomes]

    def show_time(self, title: str, outcomes: Sequence[Outcome], unit: str = "s") -> None:
        self.show(
            title, [seconds * {"s": 1, "µs": 1e6}[unit] for seconds in self.check(title, outcomes)], unit
        )

    def load(self, title: str, tables: dict[str, Path]) -> list[File]:
        files = self.files("loaded")
        statements = [f"CREATE TABLE {name} AS FROM {quoted(path)}" for name, path in tables.items()]
        counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {name})" for name in tables)
        self.show_time(f"{title}: load", [in_new_process(write, file, statements, counts) for file in files])
        self.show(f"{title}: file", [file.megabytes() for file in files], "MB")
        return files

    def tpch(self) -> None:
        title = f"TPC-H, scale {TPCH_SCALE * self.scale:g}"
        folder = tpch.generate(TPCH_SCALE * self.scale)
        files = self.load(title, {table: folder / f"{table}.parquet" for table in tpch.TABLES})
        first_times, warm_times = [], []
        for number, sql in query_texts("tpch").items():
            first, warm = zip(*(in_new_process(first_and_warm, file, sql) for file in files), strict=True)
            first_times.append(self.check(f"q{number}", first, sql))
            warm_times.append(self.check(f"q{number}", warm, sql))
        for when, times in [("first query after opening", first_times), ("warm", warm_times)]:
            self.show(
                f"{title}: {when}", [geometric_mean(own) * 1000 for own in zip(*times, strict=True)], "ms"
            )
        for file in files:
            in_new_process(write, file, ["DROP TABLE lineitem"], "SELECT 1")
        self.show(
            f"{title}: on disk without `lineitem`", [file.allocated_megabytes() for file in files], "MB"
        )

    def clickbench(self) -> None:
        self.load("ClickBench", clickbench.tables(self.scale))

    def merge(self) -> None:
        rows, merged = round(MERGED_INTO * self.scale), round(MERGED * self.scale)
        # Half are new, and the others lie all over the table.
        places = f"SELECT if(n % 2 = 0, n * {rows // merged}, {rows} + n) AS i FROM range({merged}) r(n)"
        changes = f"""CREATE TABLE changes AS SELECT * REPLACE (total + 1 AS total, 'paid' AS status)
            FROM (SELECT {ORDER.format(key="i")} FROM ({places}) ORDER BY i * 7919 % 1009, i)"""
        originals = self.files("original")
        self.show_time("load with a key", [fill_orders(file, rows) for file in originals])
        for file in originals:
            in_new_process(write, file, [changes], "SELECT 1")
        for name, sql in WRITES.items():
            for limit in (None, "500MB"):
                outcomes = []
                for original, file in zip(originals, self.files("merged"), strict=True):
                    shutil.copyfile(original.path, file.path)
                    try:
                        outcomes.append(in_new_process(write, file, [sql], CHECKSUM, limit))
                    except duckdb.OutOfMemoryException:
                        outcomes.append(
                            Outcome(float("inf"), in_new_process(write, file, [sql], CHECKSUM).rows)
                        )
                self.show_time(name + (f", under {limit}" if limit else ""), outcomes)

    def points(self) -> None:
        rows = round(POINT_TABLE * self.scale)
        for name, key in KEY_FACTORS.items():
            files = self.files(name, [*ENGINES, "sqlite"])
            for file in files:
                fill_orders(file, rows, key)
            outcomes = [in_new_process(point_statements, file, rows, key) for file in files]
            for kind in outcomes[0]:
                self.show_time(f"{kind}, {name} keys", [each[kind] for each in outcomes], "µs")

    def churn(self) -> None:
        rows, changes = round(CHURNED_TABLE * self.scale), round(CHANGES * self.scale)
        files = self.files("churned")
        pairs = list(zip(self.files("fresh"), files, strict=True))
        for fresh, churned in pairs:
            fill_orders(fresh, rows)
            shutil.copyfile(fresh.path, churned.path)
        self.show_time("small change", [in_new_process(churn, file, rows, changes) for file in files], "µs")
        growth = [churned.megabytes() / fresh.megabytes() for fresh, churned in pairs]
        self.show("file after the changes", growth, "times fresh")
        for number, sql in enumerate(SCANS, 1):
            outcomes = [in_new_process(scans, pair, sql) for pair in pairs]
            self.check(sql, [after for _, after in outcomes], sql)
            slowdowns = [after.seconds / before.seconds for before, after in outcomes]
            self.show(f"scan {number} after the changes", slowdowns, "times fresh")


def run(cases: Sequence[str], scale: float, threads: int) -> bool:
    """Returns whether Thresher gave the others' answers."""
    print(f"Database files, scale {scale:g}, {threads} threads\n")
    print("| work | Thresher | DuckDB | SQLite | DuckDB / Thresher |\n|---|--:|--:|--:|--:|")
    problems = []
    DATA.mkdir(exist_ok=True)
    for case in cases:
        # The temporary folder may be in memory, where a sync costs nothing.
        with TemporaryDirectory(prefix="storage-", dir=DATA) as folder:
            work = Run(Path(folder), scale, threads)
            getattr(work, case)()
            problems += work.problems
    print(*problems, sep="\n")
    return not problems
