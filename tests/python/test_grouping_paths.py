"""Groupings large enough for each way of finding groups and of keeping their states, beside DuckDB."""

import re

import pytest

TABLES = """
CREATE TABLE people AS
SELECT i AS person, nullif('a rather long name ' || i % 700, 'a rather long name 3') AS name,
       'town ' || i % 11 AS town, nullif(i % 5 * 1000003, 0) AS zip FROM range(3000) r(i);
CREATE TABLE days AS
SELECT i AS day, 2000 + i // 365 AS year, nullif(i % 12, 7) AS month FROM range(900) r(i);
CREATE TABLE sales AS
SELECT i, nullif(i // 7 * 7919 % 3100, 9) AS person, i // 333 AS day,
       'shop ' || i * 31 % (3 + i // 9000) AS shop,
       nullif(i * 104729 % 2001 - 1000, 17) AS amount, i * 2654435761 % 290021 AS scattered,
       i // 3 * 2654435761 % 1000000007 AS in_runs FROM range(300000) r(i)
"""
JOINED = "sales LEFT JOIN people USING (person) JOIN days USING (day)"


@pytest.fixture(autouse=True)
def tables(con, duck):
    con.execute("SET debug_row_group_size = 20000")
    for connection in (con, duck):
        connection.execute(TABLES)


def assert_agrees(con, duck, sql):
    sql = f"SELECT count(*), sum(('0x' || md5(t::VARCHAR)[:12])::BIGINT) FROM ({sql}) t"
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall(), sql


def rows_by(con, way, sql):
    [(_, plan)] = con.execute(f"EXPLAIN ANALYZE {sql}").fetchall()
    return int(re.search(rf"(\d+) {way}", plan)[1])


@pytest.mark.parametrize("direct_index", ["auto", "always"])
def test_keys_from_several_dictionaries(con, duck, direct_index):
    con.execute(f"SET debug_direct_index = '{direct_index}'")
    for keys in [
        "name, town, zip",
        "name, zip, year, month",
        "town, shop, amount % 3 m",
        "upper(name) u, town, year",
    ]:
        for where in ["true", "i % 97 = 0"]:
            assert_agrees(con, duck, f"SELECT {keys}, sum(amount) s FROM {JOINED} WHERE {where} GROUP BY ALL")
    sql = "SELECT name, town, year FROM sales JOIN people USING (person) JOIN days USING (day) GROUP BY ALL"
    assert rows_by(con, "by direct index", sql) > 5 * rows_by(con, "by hash", sql)


@pytest.mark.parametrize("setting", ["threads = 1", "debug_preaggregation = 'never'", "debug_spill = true"])
def test_keys_that_seldom_repeat(con, duck, setting):
    con.execute(f"SET {setting}")
    calls = "sum(amount) s, count(amount) c, max(shop) m, median(amount) d"
    for key in ["scattered", "'a longer key ' || scattered", "if(i // 10000 % 2 = 0, in_runs, scattered)"]:
        assert_agrees(con, duck, f"SELECT {key} AS k, {calls} FROM sales GROUP BY k")
    assert rows_by(con, "not pre-aggregated", "SELECT scattered, sum(amount) FROM sales GROUP BY 1") > 0


def test_states_that_keep_rows_are_flushed_on_the_way(con, duck):
    con.execute("SET threads = 1")
    assert_agrees(
        con, duck, "SELECT person, median(amount) d, quantile_disc(i, 0.25) q FROM sales GROUP BY 1"
    )


def test_narrow_sums_carry_before_they_overflow(con):
    con.execute("SET threads = 1")
    rows, value = 9_000_000, 2**40 - 1
    sql = (
        f"SELECT sum(if(i < 40, 0, {value})) s FROM range({rows}) r(i) GROUP BY least(i, 40) ORDER BY s DESC"
    )
    assert con.execute(sql).fetchone() == ((rows - 40) * value,)


@pytest.mark.parametrize(
    "sets",
    [
        "ROLLUP (town, year, shop)",
        "CUBE (town, year, shop)",
        "GROUPING SETS ((town, year), (shop), (shop), (), (year))",
    ],
)
def test_grouping_sets_come_from_one_another(con, duck, sets):
    calls = "grouping(town, year, shop) g, sum(amount) s, count(amount) c, min(name) m, count(*) n"
    for where in ["true", "i < 0"]:
        assert_agrees(
            con, duck, f"SELECT town, year, shop, {calls} FROM {JOINED} WHERE {where} GROUP BY {sets}"
        )


def test_costly_functions_remember_repeated_strings(con, duck):
    text = "'https://host' || nullif(if(i < 200000, scattered % 5000, i), 7) || '.example/page'"
    host = r"regexp_replace(u, '^https://host([^.]+).*$', '\1')"
    texts = f"(SELECT i, {text} AS u FROM sales)"
    assert_agrees(con, duck, f"SELECT i, {host} AS h, regexp_extract_all(u, '\\d') AS d FROM {texts}")
    assert_agrees(
        con, duck, f"SELECT i, try(1000 // ({host} || '00')::SMALLINT) AS n FROM {texts} WHERE i % 50 = 1"
    )


def test_runs_of_string_keys_and_build_rows_that_all_differ(con, duck):
    sql = """
        SELECT name, label, year, sum(amount) s
        FROM (SELECT *, 'person ' || nullif(person, 5) AS label FROM people) JOIN sales USING (person)
        JOIN days USING (day) GROUP BY ALL"""
    assert_agrees(con, duck, sql)
    assert rows_by(con, "in runs", sql) > 50_000


@pytest.mark.parametrize(
    "value", ["i % 64", "nullif(i % 90 - 20, 3)", "i % 1000", "DATE '2024-01-01' + (i % 31)::INT"]
)
def test_distinct_values_of_a_narrow_range_are_counted_beside_other_aggregates(con, duck, value):
    for engine in (con, duck):
        engine.execute(
            f"CREATE OR REPLACE TABLE narrow AS SELECT i, scattered % 9000 AS k, {value} AS v FROM sales"
        )
    calls = "count(DISTINCT v) a, count(DISTINCT v) FILTER (i % 3 = 0) b, sum(i) s"
    assert_agrees(con, duck, f"SELECT k, {calls} FROM narrow GROUP BY k")
    assert_agrees(con, duck, f"SELECT {calls} FROM narrow WHERE i < 0")
