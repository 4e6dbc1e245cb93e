"""The ten group-by and five join questions of H2O's db-benchmark, on 10 million rows in memory."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.environments import python_with
from benchmarks.model import DATA, Query, building, totals

GROUP_BY = [
    "SELECT id1, sum(v1) AS v1 FROM x GROUP BY id1",
    "SELECT id1, id2, sum(v1) AS v1 FROM x GROUP BY id1, id2",
    "SELECT id3, sum(v1) AS v1, avg(v3) AS v3 FROM x GROUP BY id3",
    "SELECT id4, avg(v1) AS v1, avg(v2) AS v2, avg(v3) AS v3 FROM x GROUP BY id4",
    "SELECT id6, sum(v1) AS v1, sum(v2) AS v2, sum(v3) AS v3 FROM x GROUP BY id6",
    "SELECT id4, id5, median(v3) AS middle, stddev(v3) AS spread FROM x GROUP BY id4, id5",
    "SELECT id3, max(v1) - min(v2) AS width FROM x GROUP BY id3",
    """SELECT id6, v3 FROM (SELECT id6, v3, row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) AS place
        FROM x WHERE v3 IS NOT NULL) AS ranked WHERE place <= 2""",
    "SELECT id2, id4, power(corr(v1, v2), 2) AS r2 FROM x GROUP BY id2, id4",
    """SELECT id1, id2, id3, id4, id5, id6, sum(v3) AS v3, count(*) AS n
        FROM x GROUP BY id1, id2, id3, id4, id5, id6""",
]
#: The other table, the join, and the number of its key.
JOINS = [("small", "", 1), ("medium", "", 2), ("medium", "LEFT", 2), ("medium", "", 5), ("big", "", 3)]
KEYS = {"small": [1, 4], "medium": [1, 2, 4, 5], "big": [1, 2, 3, 4, 5, 6]}
FILES = {"x": "J1_1e7_NA_0", "small": "J1_1e7_1e1_0", "medium": "J1_1e7_1e4_0", "big": "J1_1e7_1e7_NA"}


#: The command line of falsa 0.0.6 gives the left table of the joins ten rows, so its generator is called
#: directly, with the seeds that the command line draws.
WRITE_LEFT_TABLE = """
import random, sys, pyarrow.parquet
from falsa.local_fs import NATIVE_I64_MAX_VALUE, JoinLHSGenerator
from falsa.utils import Schemas, Size
random.seed(42)
keys_seed, seed = (random.randint(0, NATIVE_I64_MAX_VALUE) for _ in range(2))
rows = Size.SMALL._to()
with pyarrow.parquet.ParquetWriter(sys.argv[1], Schemas.JOIN_LHS.value) as writer:
    for batch in JoinLHSGenerator(rows, rows, 10, seed, keys_seed, 5_000_000).iter_batches():
        writer.write_batch(batch)
"""


def generate(kind: str) -> Path:
    folder = DATA / "h2o" / kind
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        falsa = python_with("falsa", ["falsa==0.0.6"]).with_name("falsa")
        with building(folder) as partial:
            subprocess.run(
                [falsa, kind, "--path-prefix", partial, "--data-format", "PARQUET"],
                check=True,
                stdout=subprocess.DEVNULL,
            )
            if kind == "join":
                subprocess.run(
                    [falsa.with_name("python"), "-c", WRITE_LEFT_TABLE, partial / f"{FILES['x']}.parquet"],
                    check=True,
                )
    return folder


def queries(is_wanted: Callable[[str], bool]) -> list[Query]:
    questions = []
    for number, sql in enumerate(GROUP_BY, 1):
        if is_wanted(name := f"group-q{number}"):
            questions.append((name, sql, {"x": next(generate("groupby").glob("*.parquet"))}))
    for number, (other, join, key) in enumerate(JOINS, 1):
        if is_wanted(name := f"join-q{number}"):
            columns = "".join(f"{other}.id{each} AS other{each}, " for each in KEYS[other] if each != key)
            sql = f"SELECT x.*, {columns}v2 FROM x {join} JOIN {other} ON x.id{key} = {other}.id{key}"
            questions.append(
                (name, sql, {table: generate("join") / f"{FILES[table]}.parquet" for table in ("x", other)})
            )
    return [Query(*question, is_loaded=True, digest=totals) for question in questions]
