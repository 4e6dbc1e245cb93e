"""Two nodes of Ray give the answers of one process."""

import os
from collections import Counter
from functools import partial

import pytest
import test_key_matrix as matrix

import thresher
from benchmarks.answers import difference
from benchmarks.model import quoted
from benchmarks.workloads import tpcds, tpch
from tests.join_fuzzer.cases import check, make_case

IS_FULL = bool(os.environ.get("THRESHER_TEST_FULL"))
SCALE = 1 if IS_FULL else 0.1
FUZZ_CASES = 2000 if IS_FULL else 100


def assert_same_answer(con, remote, query):
    remote.execute(f"SET debug_task_rows = {100_000 if IS_FULL else 5000}")
    for table, path in query.tables.items():
        for connection in (con, remote):
            connection.execute(f"CREATE VIEW {table} AS FROM {quoted(path)}")
    expected, actual = con.execute(query.sql), remote.execute(query.sql)
    assert (actual.columns, actual.types) == (expected.columns, expected.types)
    assert difference(query.sql, expected.columns, expected.fetchall(), actual.fetchall()) is None


@pytest.mark.parametrize("number", range(1, 23))
def test_tpch(con, remote, number):
    assert_same_answer(con, remote, *tpch.queries(SCALE, "duckdb", lambda name: name == f"q{number}"))


@pytest.mark.parametrize("number", range(1, 100))
def test_tpcds(con, remote, number):
    assert_same_answer(con, remote, *tpcds.queries(SCALE, lambda name: name == f"q{number}"))


@pytest.mark.parametrize(("left", "right"), sorted({cell[:2] for cell in matrix.CELLS}))
def test_key_matrix(remote, left, right):
    remote.execute("SET debug_join_exchange = 'shuffle'")
    case = matrix.make_case(left, right)
    for op in [cell[2] for cell in matrix.CELLS if cell[:2] == (left, right)]:
        rows = Counter(zip(*matrix.run(remote, op, case), strict=True))
        assert rows == Counter(matrix.expected(op, case)), op
    if left == right:
        matrix.test_order(remote, left)


@pytest.mark.parametrize("exchange", ["broadcast", "shuffle"])
def test_random_joins(cluster, exchange):
    forced = [
        "SET debug_cluster_nodes = 0",
        "RESET debug_task_bytes",
        f"SET debug_join_exchange = '{exchange}'",
    ]
    for seed in range(FUZZ_CASES):
        check(make_case(seed, forced), partial(thresher.connect, runner="ray"))
