"""TPC-H written with DataFrames gives the answers of its SQL texts."""

import os

import pytest

from benchmarks.workloads import dataframes, tpch

SCALES = [0.1, 1] if os.environ.get("THRESHER_TEST_FULL") else [0.1]


@pytest.mark.parametrize("number", range(1, 23))
@pytest.mark.parametrize("scale", SCALES)
def test_the_answer_is_that_of_the_sql(scale, number):
    connection = dataframes.connect(tpch.generate(scale), threads=2)
    assert dataframes.mismatch(connection, number) is None
    assert dataframes.QUERIES[number](connection.table).drop_nulls().count_rows() > 0
