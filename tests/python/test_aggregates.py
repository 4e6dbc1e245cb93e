"""Each aggregate, plain and with FILTER and DISTINCT, over few and many groups, gives DuckDB's answer."""

import math
import random

import duckdb
import pyarrow as pa
import pytest

import thresher

ROW_COUNT = 5000

OF_ONE = """count sum avg min max bit_and bit_or bit_xor median mad entropy histogram var_samp var_pop
stddev_samp stddev_pop sem skewness kurtosis kurtosis_pop fsum favg"""
OF_TWO = """covar_samp covar_pop corr regr_slope regr_intercept regr_r2 regr_sxx regr_syy regr_sxy
regr_avgx regr_avgy regr_count"""
CALLS = [
    *(f"{name}(n)" for name in OF_ONE.split()),
    *(f"{name}(x, n)" for name in OF_TWO.split()),
    *(
        f"{name}({column})"
        for name in ["median", "min", "histogram"]
        for column in ["x", "price", "word", "day"]
    ),
    "mad(x)",
    "mad(price)",
    "avg(price)",
    "avg(day)",
    "avg(to_days(n))",
    "bool_and(n > 0)",
    "bool_or(n > 18)",
    "count_if(n > 0)",
    "quantile_disc(n, [0, 0.3, 1])",
    "quantile_disc(word, 0.7)",
    "quantile_cont(x, [0.1, 0.9])",
    "quantile_cont(price, 0.25)",
    "quantile_cont(day, 0.5)",
    "min(n, 3)",
    "max(word, 2)",
    "arg_min(word, id)",
    "arg_max(n, id)",
    "arg_max(id, id, 3)",
    "arg_min_null(word, id)",
    "list(n ORDER BY n DESC NULLS FIRST)",
    "first(word ORDER BY word)",
    "last(n ORDER BY n)",
    "any_value(n ORDER BY n DESC)",
    "string_agg(word, '-' ORDER BY word DESC)",
]
# DISTINCT would leave the order open, or is refused.
ORDERED_CALLS = [
    "count(*)",
    "list(word ORDER BY n, id DESC)",
    "first(n ORDER BY day, id)",
    "last(word ORDER BY id)",
    "string_agg(n ORDER BY word NULLS FIRST, id)",
    "mode(n ORDER BY id)",
    "first(n)",
    "last(word)",
    "list(n)",
    "percentile_cont(0.2) WITHIN GROUP (ORDER BY x DESC)",
    "percentile_disc(0.2) WITHIN GROUP (ORDER BY n)",
]


SETTINGS = {
    "whole": [],
    "merged": ["debug_row_group_size = 300", "debug_batch_size = 70", "debug_preaggregation = 'always'"],
    "spilled": ["debug_row_group_size = 1000", "debug_spill = true"],
}


@pytest.fixture(scope="module", params=SETTINGS)
def engines(request):
    chance = random.Random(1)

    def column(make):
        return [None if chance.random() < 0.15 else make() for _ in range(ROW_COUNT)]

    rows = pa.table(
        {
            "id": range(ROW_COUNT),
            "n": pa.array(column(lambda: chance.randint(-5, 20)), pa.int32()),
            "x": column(lambda: chance.randint(-400, 400) / 8),
            "word": column(lambda: chance.choice(["", "a", "b", "é", "longer than a string view"])),
        }
    )
    with thresher.connect(threads=2) as ours, duckdb.connect(config={"threads": 1}) as theirs:
        for setting in SETTINGS[request.param]:
            ours.execute(f"SET {setting}")
        for connection in (ours, theirs):
            connection.register("rows", rows)
            connection.execute(
                """CREATE TABLE t AS SELECT *, x::DECIMAL(9,3) AS price, DATE '2020-01-01' + n * 7 AS day,
                   CASE WHEN id < 4000 THEN id % 3 ELSE id // 20 END AS k FROM "rows" """
            )
        yield ours, theirs


def is_close(ours, theirs):
    if isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        return len(ours) == len(theirs) and all(map(is_close, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9) or (
            math.isnan(ours) and math.isnan(theirs)
        )
    return ours == theirs


@pytest.mark.parametrize(
    "call", [*CALLS, *ORDERED_CALLS, *(call.replace("(", "(DISTINCT ", 1) for call in CALLS)]
)
def test_aggregate(engines, call):
    items = f"{call}, typeof({call}), {call} FILTER (id % 7 < 4 AND k <> 210)"
    for query in (
        f"SELECT {items} FROM t",
        f"SELECT {items} FROM t WHERE id < 0",
        f"SELECT k, {items} FROM t GROUP BY k ORDER BY k",
    ):
        ours, theirs = (connection.execute(query).fetchall() for connection in engines)
        assert [pair for pair in zip(ours, theirs, strict=True) if not is_close(*pair)] == []


def test_estimates_are_near(con):
    [(count, middle)] = con.execute(
        "SELECT approx_count_distinct(i % 50000), approx_quantile(i, 0.9) FROM range(200000) t(i)"
    ).fetchall()
    assert count == pytest.approx(50_000, rel=0.1)
    assert middle == pytest.approx(180_000, rel=0.01)
