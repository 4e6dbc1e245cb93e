"""The 99 TPC-DS queries give DuckDB's answers, names and types, in memory and with spilling forced."""

import os

import pytest

from benchmarks.answers import difference
from benchmarks.model import quoted
from benchmarks.workloads import tpcds

SCALE = 1 if os.environ.get("THRESHER_TEST_FULL") else 0.1


@pytest.mark.parametrize("number", range(1, 100))
def test_query(con, duck, number):
    [query] = tpcds.queries(SCALE, lambda name: name == f"q{number}")
    for table, path in query.tables.items():
        for connection in (con, duck):
            connection.execute(f"CREATE VIEW {table} AS SELECT * FROM {quoted(path)}")
    expected = duck.execute(query.sql)
    columns, rows = [column[0] for column in expected.description], expected.fetchall()
    for spills in (False, True):
        actual = con.execute(f"SET debug_spill = {spills}; {query.sql}")
        assert actual.columns == columns
        assert actual.types == [str(column[1]) for column in expected.description]
        assert difference(query.sql, columns, rows, actual.fetchall()) is None
