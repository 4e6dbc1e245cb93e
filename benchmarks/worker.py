"""Measures one query on one engine. It runs in the engine's environment, in a process of its own."""

import os
import pickle
import sys
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow

from benchmarks.model import Query

#: A quick query runs this often, and a slow one until the time is used up, but at least twice.
MOST_RUNS = 7
SECONDS_PER_QUERY = 2.0


@dataclass(frozen=True)
class Job:
    engine: str
    query: Query
    threads: int


@dataclass(frozen=True)
class Measurement:
    version: str
    #: Of the fastest run.
    seconds: float
    #: The most memory that the process held, with the interpreter and its libraries.
    peak_bytes: int
    rows: list[tuple[Any, ...]]
    columns: list[str]
    #: To open or to load the tables.
    load_seconds: float = 0


def peak_resident_bytes() -> int:
    # getrusage would count the parent's memory from before the exec.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024


def measure(job: Job) -> Measurement:
    # Some engines start threads beyond the count that they are given.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: job.threads])
    engine = import_module(f"benchmarks.engines.{job.engine}")
    start = time.perf_counter()
    run = engine.prepare(job.query, job.threads)
    load_seconds = time.perf_counter() - start
    times: list[float] = []
    while len(times) < 2 or (len(times) < MOST_RUNS and sum(times) < SECONDS_PER_QUERY):
        table = pyarrow.table({})  # The last result is no part of this run's memory.
        start = time.perf_counter()
        table = run()
        times.append(time.perf_counter() - start)
    peak = peak_resident_bytes()
    if job.query.digest:
        table = job.query.digest(table)
    rows = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
    version = sys.modules[job.engine].__version__
    return Measurement(version, min(times), peak, rows, table.column_names, load_seconds)


def main(exchange: str) -> None:
    """Replaces the job in the file with its measurement, or with the reason why there is none."""
    path = Path(exchange)
    outcome: Measurement | str
    try:
        outcome = measure(pickle.loads(path.read_bytes()))
    except Exception as error:
        outcome = f"{type(error).__name__}: {error}"
    path.write_bytes(pickle.dumps(outcome))
