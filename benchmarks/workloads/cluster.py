"""TPC-H on a Ray cluster of one-core nodes: beside Daft on the same cluster, and Thresher in one process."""

import os
from dataclasses import replace
from unittest.mock import patch

from benchmarks import local_ray
from benchmarks.model import Query
from benchmarks.report import Report
from benchmarks.runner import LOCAL, QUIET_PEERS, Outcome, check, interpreter, run_job
from benchmarks.worker import Job

ENGINES = ["thresher", "daft"]
#: `SCALE` multiplies it.
TPCH_SCALE = 10
#: Daft cannot read the files of the default writer.
WRITER = "duckdb"
#: The share of the machine's memory that the nodes divide.
MEMORY_SHARE = 0.7


def run(queries: list[Query], engines: list[str], nodes: int, timeout: float) -> bool:
    """Returns whether all of Thresher's answers are right."""
    engines = [engine for engine in ENGINES if engine in engines]
    for engine in [*engines, "duckdb"]:
        interpreter(engine)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with (
        patch.dict(os.environ, QUIET_PEERS),
        local_ray.running(nodes, int(MEMORY_SHARE * memory / nodes)) as cluster,
    ):
        on_cluster = [replace(query, cluster=cluster.address) for query in queries]
        columns: dict[str, list[Outcome]] = {
            engine: run_job(Job(engine, on_cluster, nodes), timeout) for engine in engines
        }
    columns[LOCAL] = run_job(Job("thresher", queries, nodes), timeout)
    columns["duckdb"] = run_job(Job("duckdb", queries, nodes), timeout)
    print(f"TPC-H on {nodes} nodes of one core: time, ratio to {engines[0]}, the driver's peak memory\n")
    report = Report(list(columns), [query.name for query in queries])
    for number, query in enumerate(queries):
        outcomes = {column: results[number] for column, results in columns.items()}
        check(query, outcomes, nodes, timeout)
        report.add(query.name, outcomes)
    report.finish()
    return not report.thresher_failed()
