"""GROUP BY and a join on a union, a struct and a list key. The tables are Arrow: Parquet has no unions."""

import sys
from collections.abc import Callable
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.model import DATA, Query, building

ROWS = 5_000_000
DISTINCT_KEYS = {"1k": 1_000, "500k": 500_000}
GROUP = """SELECT count(*) AS n, sum(total) AS total, max(total) AS largest
    FROM (SELECT k, sum(payload) AS total FROM l GROUP BY k) AS g"""
JOIN = """SELECT count(*) AS pairs, sum(l.payload) AS left_total, sum(r.payload) AS right_total
    FROM l JOIN r ON l.k = r.k"""


def union_keys(count: int) -> pa.Array:
    """A sparse union of BIGINT, DOUBLE and VARCHAR."""
    members = [
        pa.array([key * 7919 for key in range(count)], pa.int64()),
        pa.array([key / 8 for key in range(count)], pa.float64()),
        pa.array([f"key-{key:012x}" for key in range(count)]),
    ]
    return pa.UnionArray.from_sparse(
        pa.array([key % 3 for key in range(count)], pa.int8()), members, ["i", "d", "s"]
    )


def struct_keys(count: int) -> pa.Array:
    """A struct of BIGINT and VARCHAR, neither of which is distinct alone."""
    return pa.array([{"a": key // 100 * 7919, "b": f"name-{key % 100}"} for key in range(count)])


def list_keys(count: int) -> pa.Array:
    """Lists of one to five BIGINTs, which differ in their last."""
    return pa.array([[*range(key % 5), key * 7919] for key in range(count)], pa.list_(pa.int64()))


KEYS = {"union": union_keys, "struct": struct_keys, "list": list_keys}


def tables(kind: str, size: str, scale: float) -> dict[str, Path]:
    """`l` draws its keys at random, and `r` has each key once."""
    folder = DATA / "nested" / f"{kind}-{size}-sf{scale:g}"
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        count = max(10, round(DISTINCT_KEYS[size] * scale))
        keys = KEYS[kind](count)
        rng = Random(1)
        picks = {"l": rng.choices(range(count), k=round(ROWS * scale)), "r": rng.sample(range(count), count)}
        with building(folder) as partial:
            for name, rows in picks.items():
                indices = pa.array(rows, pa.int64())
                payload = pc.bit_wise_and(pc.multiply(indices, 2_654_435_761), 0xFFFFF)
                with pa.ipc.new_file(
                    partial / f"{name}.arrow", pa.schema({"k": keys.type, "payload": pa.int64()})
                ) as writer:
                    for first in range(0, len(rows), 122_880):
                        chunk = slice(first, first + 122_880)
                        writer.write_table(
                            pa.table({"k": keys.take(indices[chunk]), "payload": payload[chunk]})
                        )
    return {name: folder / f"{name}.arrow" for name in "lr"}


def queries(scale: float, is_wanted: Callable[[str], bool]) -> list[Query]:
    return [
        Query(name, sql, tables(kind, size, scale))
        for operation, sql in [("group", GROUP), ("join", JOIN)]
        for kind in KEYS
        for size in DISTINCT_KEYS
        if is_wanted(name := f"{operation}-{kind}-{size}")
    ]
