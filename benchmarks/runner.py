"""Starts a worker process for each measurement."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from benchmarks.answers import difference
from benchmarks.environments import python_with
from benchmarks.model import DUCKDB_EXTENSIONS, ROOT, Query
from benchmarks.worker import Job, Measurement

QUIET_PEERS = {"DO_NOT_TRACK": "true", "DAFT_ANALYTICS_ENABLED": "0", "DAFT_PROGRESS_BAR": "0"}
#: The column for Thresher on a join whose sides are exchanged.
SWAPPED = "swapped"
#: The column for Thresher on a query without its memory limit.
UNLIMITED = "no limit"
#: The column for Thresher in one process, beside a cluster.
LOCAL = "one process"
#: The column for Thresher on a lake table's files without the table.
PLAIN = "plain files"
OURS = ("thresher", SWAPPED, UNLIMITED, LOCAL, PLAIN)
#: The share of the machine's memory past which an engine is stopped, before it brings the machine down.
MOST_MEMORY = 0.8


@dataclass(frozen=True)
class Failure:
    #: A word or two for the table.
    label: str
    detail: str = ""


Outcome = Measurement | Failure


@cache
def interpreter(engine: str, reads: Literal["files", "s3", "lake"] = "files") -> Path:
    if engine == "thresher":
        return Path(sys.executable)
    if engine == "duckdb" and reads != "files":
        # This is the newest version whose extensions are on PyPI.
        extensions = [f"duckdb-extension-{name}==1.5.5" for name in DUCKDB_EXTENSIONS[reads]]
        return python_with(f"duckdb-{reads}", ["duckdb==1.5.5", *extensions, "pyarrow"])
    if reads == "lake":
        libraries = ["pyarrow", "deltalake", "pyiceberg[pyiceberg-core,sql-sqlite]"]
        return python_with(f"{engine}-lake", [engine, *libraries], upgrade=True)
    # A cluster is joined only with its own version of Ray.
    ray = [f"ray[default]=={version('ray')}"] if engine == "daft" else []
    return python_with(engine, [engine, "pyarrow", *ray], upgrade=True)


def watch(process: subprocess.Popen[bytes], folder: Path, timeout: float) -> Failure | None:
    """Waits for the process to end, or gives the reason to end it."""
    most_pages = MOST_MEMORY * os.sysconf("SC_PHYS_PAGES")
    done, deadline = 0, time.monotonic() + timeout
    while process.poll() is None:
        if (folder / f"{done}.outcome").exists():
            done, deadline = done + 1, time.monotonic() + timeout
        if time.monotonic() > deadline:
            return Failure("timed out", f"two runs took over {timeout:g} s")
        if int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) > most_pages:
            return Failure("out of memory", f"it took over {MOST_MEMORY:.0%} of the machine's")
        time.sleep(0.1)
    return None


def run_job(job: Job, timeout: float) -> list[Outcome]:
    """The outcome of each query. After one that ends the process, the rest get another."""
    outcomes: list[Outcome] = []
    first = job.queries[0]
    python = interpreter(job.engine, "s3" if first.endpoint else "lake" if first.lake else "files")
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job").write_bytes(pickle.dumps(job))
        script = "import sys, benchmarks.worker; benchmarks.worker.main(sys.argv[1])"
        with subprocess.Popen(
            [python, "-c", script, folder],
            cwd=ROOT,
            # What an engine leaves of its spill files goes with the folder.
            env=os.environ | QUIET_PEERS | {"TMPDIR": name},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            if failure := watch(process, folder, timeout):
                process.kill()
        while (path := folder / f"{len(outcomes)}.outcome").exists():
            outcome = pickle.loads(path.read_bytes())
            outcomes.append(Failure("cannot run", outcome) if isinstance(outcome, str) else outcome)
    if len(outcomes) < len(job.queries):
        outcomes.append(failure or Failure("crashed", f"exit status {process.returncode}"))
    rest = job.queries[len(outcomes) :]
    return outcomes + (run_job(replace(job, queries=rest), timeout) if rest else [])


def faster(earlier: Outcome, later: Outcome) -> Outcome:
    if isinstance(earlier, Failure):
        return earlier
    if isinstance(later, Failure):
        return later
    peak_bytes = max(earlier.peak_bytes, later.peak_bytes)
    seconds = min(earlier.seconds, later.seconds)
    warming = tuple(map(min, earlier.warming_seconds, later.warming_seconds))
    return replace(later, seconds=seconds, peak_bytes=peak_bytes, warming_seconds=warming)


def sharing_tables(queries: list[Query]) -> list[list[Query]]:
    """Consecutive queries on loaded tables share a process, unless they give a name to different files."""
    groups: list[list[Query]] = []
    tables: dict[str, Path] = {}
    for query in queries:
        if not (groups and query.is_loaded and tables | query.tables == query.tables | tables):
            groups.append([])
            tables = {}
        groups[-1].append(query)
        tables |= query.tables
    return groups


def check(query: Query, outcomes: dict[str, Outcome], threads: int, timeout: float) -> None:
    """An answer that is not DuckDB's counts as a failure, for peers too."""
    expected = outcomes.get("duckdb")
    if query.memory_limit and isinstance(expected, Failure):
        [expected] = run_job(Job("duckdb", [replace(query, memory_limit=None)], threads), timeout)
    if isinstance(expected, Measurement):
        for column, outcome in outcomes.items():
            if (
                column != PLAIN
                and isinstance(outcome, Measurement)
                and (problem := difference(query.sql, expected.columns, expected.rows, outcome.rows))
            ):
                outcomes[column] = Failure("differs", problem)


def run_queries(
    queries: list[Query], engines: list[str], threads: int, timeout: float, rounds: int = 1
) -> Iterator[tuple[Query, dict[str, Outcome]]]:
    """Each query with each engine's outcome."""
    for group in sharing_tables(queries):
        jobs = {
            engine: Job(engine, [replace(q, sql=q.dialects.get(engine, q.sql)) for q in group], threads)
            for engine in engines
        }
        if group[0].swapped_sql and "thresher" in engines:
            jobs[SWAPPED] = Job("thresher", [replace(q, sql=q.swapped_sql or q.sql) for q in group], threads)
        if group[0].memory_limit and "thresher" in engines:
            jobs[UNLIMITED] = Job("thresher", [replace(q, memory_limit=None) for q in group], threads)
        if group[0].plain_tables and "thresher" in engines:
            plain = [replace(q, tables=q.plain_tables or {}, lake=None) for q in group]
            jobs[PLAIN] = Job("thresher", plain, threads)
        columns = {column: run_job(job, timeout) for column, job in jobs.items()}
        for _ in range(rounds - 1):
            for column, job in jobs.items():
                if any(isinstance(outcome, Measurement) for outcome in columns[column]):
                    columns[column] = list(map(faster, columns[column], run_job(job, timeout)))
        for number, query in enumerate(group):
            outcomes = {column: results[number] for column, results in columns.items()}
            check(query, outcomes, threads, timeout)
            yield query, outcomes
