"""Windows over many batches and large frames, against DuckDB. Small cases are the query fuzzer's."""

import pytest

TABLE = """
CREATE TABLE t AS
SELECT i, i * 7919 % 5 AS p, i * 104729 % 9001 AS o, nullif(i * i % 1009, 4) AS v,
       'text number ' || i % 777 AS s
FROM range(40000) r(i)
"""
CALLS = [
    *("sum(v)", "min(s)", "count(DISTINCT v)", "sum(DISTINCT v)", "median(v)", "mad(v)"),
    *("quantile_disc(s, [0.1, 0.9])", "count(*) FILTER (v > 500)", "arg_max(s, i)"),
]
WINDOWS = [
    "ORDER BY i ROWS BETWEEN 3000 PRECEDING AND 5 FOLLOWING",
    "PARTITION BY p ORDER BY o",
    "PARTITION BY p ORDER BY o DESC RANGE BETWEEN 100 PRECEDING AND 7 FOLLOWING EXCLUDE TIES",
    "ORDER BY o GROUPS BETWEEN 2 FOLLOWING AND 40 FOLLOWING",
    "PARTITION BY o",
    "PARTITION BY p ORDER BY o, i ROWS BETWEEN 30 PRECEDING AND 2 PRECEDING",
    "ORDER BY i ROWS BETWEEN i % 7 PRECEDING AND i % 4 FOLLOWING",
]


def assert_same(con, duck, sql):
    for connection in (con, duck):
        connection.execute(TABLE)
    expected = duck.execute(sql).fetchall()
    assert con.execute(sql).fetchall() == expected
    assert con.execute(f"SET debug_spill = true; {sql}").fetchall() == expected


@pytest.mark.parametrize("window", WINDOWS)
def test_aggregates(con, duck, window):
    assert_same(
        con,
        duck,
        f"SELECT i, {', '.join(f'{call} OVER w' for call in CALLS)} FROM t WINDOW w AS ({window}) ORDER BY i",
    )


def test_ranks_and_navigation(con, duck):
    assert_same(
        con,
        duck,
        """SELECT i, row_number() OVER w, ntile(7) OVER w, lag(s, 2500, 'none') OVER w,
                  lead(v IGNORE NULLS) OVER w, nth_value(s, 3000) OVER w, rank() OVER (ORDER BY v),
                  dense_rank() OVER (PARTITION BY p ORDER BY s)
           FROM t WINDOW w AS (PARTITION BY p ORDER BY o, i) ORDER BY i""",
    )


@pytest.mark.parametrize(
    "rank",
    ["row_number() OVER (PARTITION BY p ORDER BY s, i)", "rank() OVER (PARTITION BY p ORDER BY s DESC)"],
)
def test_top_rows_of_each_group(con, duck, rank):
    assert_same(con, duck, f"SELECT i, {rank} AS place FROM t QUALIFY place <= 30 ORDER BY i")


def test_the_mode_of_a_frame_is_among_its_most_frequent_values(con):
    con.execute(TABLE)
    window = "OVER (ORDER BY i ROWS 20 PRECEDING)"
    for mode, values in con.execute(f"SELECT mode(v % 7) {window}, list(v % 7) {window} FROM t").fetchall():
        assert values.count(mode) == max(values.count(value) for value in range(7))


@pytest.mark.parametrize("key", ["i // 37", "i // 30000", "'key ' || (100000 + i // 5)", "i"])
@pytest.mark.parametrize("setting", ["threads = 3", "debug_batch_size = 50", "debug_spill = true"])
def test_partitions_in_stored_order(con, duck, key, setting):
    table = f"""CREATE OR REPLACE TEMP TABLE ordered AS
        SELECT i, {key} AS k, i % 3 AS other, nullif(i * 7919 % 101, 5) AS x
        FROM range(70000) r(i) ORDER BY i"""
    sql = """SELECT i, sum(x) OVER w, lag(x) OVER w, rank() OVER (PARTITION BY k ORDER BY x) FROM ordered
        WHERE i % 11 > 0 WINDOW w AS (PARTITION BY other, k ORDER BY i) ORDER BY i"""
    alone = "SELECT i, rank() OVER (PARTITION BY k ORDER BY x DESC) FROM ordered WHERE x > 90 ORDER BY i"
    con.execute(f"SET debug_row_group_size = 9000; SET {setting}; {table}")
    duck.execute(table)
    for query in (sql, alone):
        assert "in stored order" in con.sql(query).explain()
        assert con.execute(query).fetchall() == duck.execute(query).fetchall()
