"""Queries under a memory limit: TPC-H, and a join, a GROUP BY and a sort over ten times the limit."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.engines.duckdb import connect
from benchmarks.model import DATA, Query, building, quoted
from benchmarks.workloads import tpch

#: The engines that take a limit.
ENGINES = ["thresher", "duckdb"]
MEMORY_LIMIT = 500_000_000
TPCH_SCALE = 10
#: Of each of the two tables. A row has 100 bytes: two integers and 84 characters.
ROWS = 25_000_000
BOTH = "(SELECT * FROM l UNION ALL SELECT * FROM r) AS t"
OPERATORS = {
    "full-join": """SELECT count(*) AS n, sum(l.payload) AS left_total, sum(r.payload) AS right_total,
        max(l.name) AS left_name, max(r.name) AS right_name FROM l FULL JOIN r ON l.id = r.id""",
    "group-by": f"""SELECT count(*) AS n, max(total) AS largest, max(name) AS name
        FROM (SELECT name, sum(payload) AS total FROM {BOTH} GROUP BY name) AS g""",
    "sort": f"SELECT * FROM {BOTH} ORDER BY name, payload",
}


def tables(scale: float) -> dict[str, Path]:
    """Each has distinct ids and names, in no order. They share a fifth of them."""
    folder = DATA / "spill" / f"sf{scale:g}"
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        rows = max(10, round(ROWS * scale))
        name = " || '-' || ".join(f"lpad(hex(hash(i + {part << 40})), 16, '0')" for part in range(1, 6))
        with building(folder) as partial:
            for table, first in [("l", 0), ("r", rows * 4 // 5)]:
                connect().execute(
                    f"""COPY (SELECT (hash(i) >> 1)::BIGINT AS id, {name} AS name,
                        (hash(i, '{table}') % 1000000000)::BIGINT AS payload
                    FROM range({first}, {first + rows}) t(i))
                    TO {quoted(partial / f"{table}.parquet")} (FORMAT parquet, COMPRESSION uncompressed)"""
                )
    return {table: folder / f"{table}.parquet" for table in "lr"}


def queries(scale: float, is_wanted: Callable[[str], bool]) -> list[Query]:
    """`scale` is a factor on the data and on the limit."""
    operators = [
        Query(name, sql, tables(scale), is_sampled=name == "sort")
        for name, sql in OPERATORS.items()
        if is_wanted(name)
    ]
    chosen = tpch.queries(TPCH_SCALE * scale, "tpchgen", is_wanted) + operators
    return [replace(query, memory_limit=round(MEMORY_LIMIT * scale)) for query in chosen]
