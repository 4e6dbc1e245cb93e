"""Every Arrow layout is handed back, grouped, deduplicated, joined and sorted, and judged by plain Python.

* NULL keys group together and never join; NULLs inside a list, struct or map are equal.
* All NaNs are equal and sort above infinity; -0.0 equals 0.0.
* A union's tag is part of its value; a row whose selected child is null is a NULL key.
"""

from collections import Counter
from functools import cache
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

import pyarrow as pa
import pytest
from key_layouts import LAYOUTS, comparable, decode, encode, pool
from pyarrow import types as pt

ROWS = 200
QUERIES = {
    "round": "SELECT id, k FROM t",
    "group": "SELECT min(id) AS lo, sum(id) AS total, count(*) AS n FROM t GROUP BY k",
    "distinct": "SELECT count(*) AS n FROM (SELECT DISTINCT k FROM t) AS d",
    "inner": "SELECT t.id AS a, u.id AS b FROM t JOIN u ON t.k = u.k",
    "full": "SELECT t.id AS a, u.id AS b FROM t FULL OUTER JOIN u ON t.k = u.k",
    "semi": "SELECT t.id FROM t SEMI JOIN u ON t.k = u.k",
    "anti": "SELECT t.id FROM t ANTI JOIN u ON t.k = u.k",
    "order": "SELECT id FROM t ORDER BY k NULLS LAST",
}
JOINS = ["inner", "full", "semi", "anti"]
CROSS = [("string", other) for other in ("string_view", "dictionary", "run_end")]
CROSS += [("list", "large_list"), ("list", "list_view"), ("large_list", "list_view")]
CROSS += [("sparse_union", "dense_union")]


class Case(NamedTuple):
    """Tables t and u, and the logical key of each of their rows, indexed by id."""

    t: pa.Table
    u: pa.Table
    t_keys: list[Any]
    u_keys: list[Any]


def make_table(t: pa.DataType, choices: list[Any], rng: Random) -> tuple[pa.Table, list[Any]]:
    """A two-chunk table that holds every choice and NULL, and the logical key of each row."""
    choices = [*choices, None]
    values = choices * 2
    rng.shuffle(values)
    while len(values) < ROWS:  # Some duplicates are neighbours, which makes runs.
        at = rng.randrange(len(values))
        values[at:at] = [rng.choice(choices)] * min(rng.randint(1, 3), ROWS - len(values))
    cut, padding = ROWS // 2 + 1, rng.choices(choices, k=3)
    first = encode(t, padding + values[:cut] + padding, rng).slice(len(padding), cut)
    column = pa.chunked_array([first, encode(t, values[cut:], rng)], t)
    column.validate(full=True)
    keys = [comparable(v) for v in values]
    assert decode(column) == keys, f"{t} was not encoded faithfully"
    return pa.table({"id": pa.array(range(ROWS), pa.int64()), "k": column}), keys


@cache
def make_case(left: str, right: str) -> Case:
    """Two tables that share most keys: t lacks the last one and u lacks the near misses."""
    rng = Random(f"{left} {right}")
    values = pool(LAYOUTS[left], rng)
    t, t_keys = make_table(LAYOUTS[left], values[:-1] if len(values) > 2 else values, rng)
    u, u_keys = make_table(LAYOUTS[right], values[0:3:2] + values[4:], rng)
    return Case(t, u, t_keys, u_keys)


def expected(op: str, case: Case) -> list[tuple[Any, ...]]:
    """The rows that any operation but ORDER BY must return, in no particular order."""
    left, right = list(enumerate(case.t_keys)), list(enumerate(case.u_keys))
    groups = [[i for i, k in left if k == key] for key in set(case.t_keys)]
    pairs = [(i, j) for i, a in left for j, b in right if a is not None and a == b]
    t_hit, u_hit = {i for i, _ in pairs}, {j for _, j in pairs}
    t_miss, u_miss = set(range(ROWS)) - t_hit, set(range(ROWS)) - u_hit
    answers: dict[str, list[Any]] = {
        "round": left,
        "group": [(min(ids), sum(ids), len(ids)) for ids in groups],
        "distinct": [(len(groups),)],
        "inner": pairs,
        "full": [*pairs, *((i, None) for i in t_miss), *((None, j) for j in u_miss)],
        "semi": [(i,) for i in t_hit],
        "anti": [(i,) for i in t_miss],
    }
    return answers[op]


def run(con, op, case):
    con.register("t", case.t)
    con.register("u", case.u)
    result = con.sql(QUERIES[op]).to_arrow()
    result.validate(full=True)
    return [decode(column) for column in result.columns]


CELLS = [(name, name, op) for name in LAYOUTS for op in QUERIES if op != "order"]
CELLS += [(left, right, op) for left, right in CROSS for op in JOINS]


@pytest.mark.parametrize(("left", "right", "op"), CELLS)
def test_rows(con, left, right, op):
    case = make_case(left, right)
    assert Counter(zip(*run(con, op, case), strict=True)) == Counter(expected(op, case))


@pytest.mark.parametrize("name", LAYOUTS)
def test_order(con, name):
    case, t = make_case(name, name), LAYOUTS[name]
    (ids,) = run(con, "order", case)
    assert sorted(ids) == list(range(ROWS))
    runs = [key for key, _ in groupby(case.t_keys[i] for i in ids)]
    assert len(runs) == len(set(runs)), "equal keys are apart"
    if not pt.is_interval(t) and (not pt.is_nested(t) or pt.is_run_end_encoded(t)):
        assert runs == sorted(runs, key=lambda k: (k is None, k == "NaN", k))
