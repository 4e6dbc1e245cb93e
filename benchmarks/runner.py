"""Starts a worker process for each measurement."""

import os
import pickle
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.answers import difference
from benchmarks.environments import python_with
from benchmarks.model import ROOT, Query
from benchmarks.worker import Job, Measurement

QUIET_PEERS = {"DO_NOT_TRACK": "true", "DAFT_ANALYTICS_ENABLED": "0", "DAFT_PROGRESS_BAR": "0"}
#: The column for Thresher on a join whose sides are exchanged.
SWAPPED = "swapped"
#: The column for Thresher on a query without its memory limit.
UNLIMITED = "no limit"
OURS = ("thresher", SWAPPED, UNLIMITED)
#: The share of the machine's memory past which an engine is stopped, before it brings the machine down.
MOST_MEMORY = 0.8


@dataclass(frozen=True)
class Failure:
    #: A word or two for the table.
    label: str
    detail: str = ""


Outcome = Measurement | Failure


@cache
def interpreter(engine: str) -> Path:
    if engine == "thresher":
        return Path(sys.executable)
    return python_with(engine, [engine, "pyarrow"], upgrade=True)


def watch(process: subprocess.Popen[bytes], timeout: float) -> Failure | None:
    """Waits for the process to end, or gives the reason to end it."""
    deadline = time.monotonic() + timeout
    most_pages = MOST_MEMORY * os.sysconf("SC_PHYS_PAGES")
    while process.poll() is None:
        if time.monotonic() > deadline:
            return Failure("timed out", f"two runs took over {timeout:g} s")
        if int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) > most_pages:
            return Failure("out of memory", f"it took over {MOST_MEMORY:.0%} of the machine's")
        time.sleep(0.1)
    return None


def run_job(job: Job, timeout: float) -> Outcome:
    with TemporaryDirectory() as folder:
        exchange = Path(folder) / "job"
        exchange.write_bytes(pickle.dumps(job))
        script = "import sys, benchmarks.worker; benchmarks.worker.main(sys.argv[1])"
        with subprocess.Popen(
            [interpreter(job.engine), "-c", script, exchange],
            cwd=ROOT,
            # What an engine leaves of its spill files goes with the folder.
            env=os.environ | QUIET_PEERS | {"TMPDIR": folder},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            if failure := watch(process, timeout):
                process.kill()
                return failure
        outcome = pickle.loads(exchange.read_bytes())
    if isinstance(outcome, Measurement):
        return outcome
    if isinstance(outcome, str):
        return Failure("cannot run", outcome)
    return Failure("crashed", f"exit status {process.returncode}")


def faster(earlier: Outcome, job: Job, timeout: float) -> Outcome:
    """Runs a job again, unless it has failed."""
    if isinstance(earlier, Failure):
        return earlier
    later = run_job(job, timeout)
    if isinstance(later, Failure):
        return later
    peak_bytes = max(earlier.peak_bytes, later.peak_bytes)
    return replace(later, seconds=min(earlier.seconds, later.seconds), peak_bytes=peak_bytes)


def run_query(
    query: Query, engines: list[str], threads: int, timeout: float, rounds: int = 1
) -> dict[str, Outcome]:
    """Each engine's outcome. An answer that is not DuckDB's counts as a failure, for peers too."""
    jobs = {
        engine: Job(engine, replace(query, sql=query.dialects.get(engine, query.sql)), threads)
        for engine in engines
    }
    if query.swapped_sql and "thresher" in engines:
        jobs[SWAPPED] = Job("thresher", replace(query, sql=query.swapped_sql), threads)
    if query.memory_limit and "thresher" in engines:
        jobs[UNLIMITED] = Job("thresher", replace(query, memory_limit=None), threads)
    outcomes = {column: run_job(job, timeout) for column, job in jobs.items()}
    for _ in range(rounds - 1):
        outcomes |= {column: faster(outcomes[column], job, timeout) for column, job in jobs.items()}
    expected = outcomes.get("duckdb")
    if query.memory_limit and isinstance(expected, Failure):
        expected = run_job(Job("duckdb", replace(query, memory_limit=None), threads), timeout)
    if isinstance(expected, Measurement):
        for column, outcome in outcomes.items():
            if isinstance(outcome, Measurement) and (
                problem := difference(query.sql, expected.columns, expected.rows, outcome.rows)
            ):
                outcomes[column] = Failure("differs", problem)
    return outcomes
