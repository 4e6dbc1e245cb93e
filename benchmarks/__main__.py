"""`make bench`. The environment narrows it; docs/benchmarks.md lists the variables."""

import math
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import chart
from benchmarks.decompression import decompression_seconds
from benchmarks.engines import ENGINES
from benchmarks.model import Query, wait_until_cacheable
from benchmarks.report import Report
from benchmarks.runner import SWAPPED, UNLIMITED, interpreter, run_queries
from benchmarks.workloads import (
    benchbox,
    clickbench,
    cluster,
    dataframes,
    files,
    functions,
    h2o,
    hashing,
    joins,
    lake,
    nested,
    nested_parquet,
    remote,
    shapes,
    spill,
    storage,
    tools,
    tpcds,
    tpch,
    weblog,
)


def listed(variable: str) -> list[str]:
    return os.environ.get(variable, "").lower().replace(",", " ").split()


def chosen(variable: str, options: Sequence[str], default: Sequence[str] = ()) -> list[str]:
    """The options that the variable lists, in their own order."""
    names = listed(variable) or default or options
    if unknown := [name for name in names if name not in options]:
        sys.exit(f"{variable} has no {unknown[0]}: choose from {', '.join(options)}")
    return [option for option in options if option in names]


def positive(variable: str, default: float) -> float:
    try:
        value = float(os.environ.get(variable) or default)
    except ValueError:
        value = 0
    if not 0 < value < math.inf:
        sys.exit(f"{variable} must be a positive number, not {os.environ[variable]}")
    return value


def is_wanted(name: str) -> bool:
    """QUERY lists whole names, or any of the parts that hyphens divide them into."""
    wanted = {f"q{word}" if word.isdigit() else word for word in listed("QUERY")}
    return not wanted or bool(wanted & {name, *name.split("-")})


def main() -> int:
    engines = chosen("ENGINES", ENGINES)
    workloads = chosen(
        "WORKLOAD",
        [
            "tpch",
            "tpcds",
            "clickbench",
            "ssb",
            "job",
            "h2o",
            "weblog",
            "shapes",
            "functions",
            "sorts",
            "joins",
            "nested",
            "nested_parquet",
            "spill",
            "hashing",
            "files",
            "remote",
            "storage",
            "tools",
            "lake",
            "dataframes",
            "cluster",
        ],
    )
    writers = chosen("WRITER", tpch.WRITERS, default=["tpchgen"])
    scale = positive("SCALE", 1)
    threads = math.ceil(positive("THREADS", len(os.sched_getaffinity(0))))
    rounds = math.ceil(positive("ROUNDS", 1))
    timeout = positive("TIMEOUT", 60 * max(1, scale / 5))

    suites: dict[str, list[Query]] = {}
    if "tpch" in workloads:
        suites |= {f"TPC-H written by {writer}": tpch.queries(scale, writer, is_wanted) for writer in writers}
    if "tpcds" in workloads:
        suites["TPC-DS"] = tpcds.queries(scale, is_wanted)
    if "clickbench" in workloads:
        suites["ClickBench"] = clickbench.queries(scale, is_wanted)
    for name in ["ssb", "job"]:
        if name in workloads:
            suites[name.upper()] = benchbox.queries(name, scale, is_wanted)
    if "weblog" in workloads:
        suites["Web log"] = weblog.queries(scale, is_wanted)
    if "shapes" in workloads:
        suites["Shapes"] = shapes.queries(is_wanted, held_out=False)
        suites["Held-out shapes"] = shapes.queries(is_wanted, held_out=True)
    sources = chosen("SOURCE", ["parquet", "cached", "tables"], default=["parquet"])
    suites = {
        f"{title}, from {'Parquet read before' if source == 'cached' else source}": [
            replace(query, is_loaded=source == "tables", is_cached=source == "cached") for query in queries
        ]
        for title, queries in suites.items()
        for source in sources
    }
    if "functions" in workloads:
        suites["Functions"] = functions.queries(is_wanted)
    if "h2o" in workloads:
        suites["H2O"] = h2o.queries(is_wanted)
    if "sorts" in workloads:
        suites["Sorts"] = weblog.sorts(scale, is_wanted)
    if "joins" in workloads:
        suites["Joins"] = joins.queries(scale, is_wanted)
    if "nested" in workloads:
        suites["Nested keys"] = nested.queries(scale, is_wanted)
    if "nested_parquet" in workloads:
        suites["Nested Parquet"] = nested_parquet.queries(scale, is_wanted)
    if "spill" in workloads and set(engines) & set(spill.ENGINES):
        suites["Under a memory limit"] = spill.queries(scale, is_wanted)
    hash_cases = [case for case in hashing.CASES if "hashing" in workloads and is_wanted(case.name)]
    suites = {title: queries for title, queries in suites.items() if queries}
    file_cases = [name for name in files.CASES if "files" in workloads and is_wanted(name)]
    frame_cases = [n for n in range(1, 23) if "dataframes" in workloads and is_wanted(f"q{n}")]
    has_cluster = "cluster" in workloads and set(engines) & set(cluster.ENGINES)
    cluster_queries = (
        tpch.queries(cluster.TPCH_SCALE * scale, cluster.WRITER, is_wanted) if has_cluster else []
    )
    remote_queries = tpch.queries(scale, remote.WRITER, is_wanted) if "remote" in workloads else []
    storage_cases = [name for name in storage.CASES if "storage" in workloads and is_wanted(name)]
    tool_cases = [name for name in tools.CASES if "tools" in workloads and is_wanted(name)]
    lake_cases = chosen("LAKE", lake.CASES) if "lake" in workloads else []
    other_cases = [hash_cases, file_cases, remote_queries, storage_cases, tool_cases, lake_cases, frame_cases]
    if not any([suites, *other_cases, cluster_queries]):
        sys.exit(f"QUERY={os.environ['QUERY']} matches no query of {' or '.join(workloads)}")
    for engine in engines if suites else []:
        interpreter(engine, "files")

    failed = False
    for title, queries in suites.items():
        print(f"{title}, scale {scale:g}, {threads} threads: time, ratio to {engines[0]}, peak memory\n")
        wait_until_cacheable(path for query in queries if query.is_cached for path in query.tables.values())
        is_limited = queries[0].memory_limit is not None
        able = [engine for engine in engines if engine in spill.ENGINES or not is_limited]
        columns = list(able)
        if "thresher" in engines and any(query.swapped_sql for query in queries):
            columns.insert(1, SWAPPED)
        if "thresher" in engines and is_limited:
            columns.insert(1, UNLIMITED)
        report = Report(columns, [query.name for query in queries])
        seconds = timeout * (10 if is_limited else 1)
        for query, outcomes in run_queries(queries, able, threads, seconds, rounds):
            report.add(query.name, outcomes)
        floors = {
            q.name: decompression_seconds(q, threads) for q in queries if title.endswith("from parquet")
        }
        report.finish(is_loaded=queries[0].is_loaded, decompression=floors)
        if engines[0] == "thresher" and not listed("QUERY"):
            chart.record(f"{title}, scale {scale:g}", report.mean_ratios())
        failed |= report.thresher_failed()
    if hash_cases:
        failed |= not hashing.run(hash_cases, with_peer="datafusion" in engines)
    if file_cases:
        failed |= not files.run(file_cases, scale, engines, threads, timeout, rounds)
    if remote_queries:
        failed |= not remote.run(remote_queries, engines, threads, timeout, rounds)
    if storage_cases:
        failed |= not storage.run(storage_cases, scale, threads)
    if tool_cases:
        failed |= not tools.run(tool_cases, scale, threads)
    if lake_cases:
        failed |= not lake.run(
            lake_cases, tpch.queries(scale, lake.WRITER, is_wanted), scale, engines, threads, timeout
        )
    if frame_cases:
        failed |= not dataframes.run(frame_cases, scale, threads)
    if cluster_queries:
        failed |= not cluster.run(cluster_queries, engines, threads, 5 * timeout)
    if path := os.environ.get("CHART"):
        chart.draw(Path(path))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
