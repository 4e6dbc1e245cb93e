"""Nested literals, types and accessors give DuckDB's names, types and Python values."""

import json
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

import thresher

ROW = """(SELECT [1, 2, NULL] AS l, {'a': 1, 'b': {'c': ['x']}} AS s, MAP {'k': 1.5} AS m,
                 'two'::VARCHAR::UNION(num INTEGER, word VARCHAR) AS u, 2 AS i) t"""


@pytest.mark.parametrize(
    "items",
    [
        "*",
        "[1, 2,], [[1], [NULL, 2], NULL], [1, 2.5], ['a', NULL], [i, i * 2]",
        "[DATE '2024-02-29', '2024-03-01'], l::BIGINT ARRAY, TRY_CAST(['1', 'x'] AS INTEGER[])",
        "{'a': i, b: l, \"C d\": NULL::DATE}, struct_pack(x := 1, y => 'z'), struct_pack(i, t.l)",
        "(1, 'a'), row(i), [(1, 2)], (i, l)[2]",
        "MAP {1: [i], 2: NULL}, map(['a'], [i]), MAP {[1]: 2}, MAP {{'a': 1}: 2}",
        "union_value(a := i), union_value(num := 1)::UNION(word VARCHAR, num BIGINT)",
        "s.a, t.s.a, s['a'], s.b.c, t.s.b.c[1], s['b'].c, s.A, struct_extract(s, 'a')",
        "s.*, s.* EXCLUDE (b), t",
        "l[1], l[i], l[-1], l[0], l[9], l[1:2], l[:i], l[i:], l[:], l[3:1], l[NULL:2], -l[1], l[l[2]]",
        "'hello'[2], 'héllo'[2:3], 'hello'[-2:]",
        "m['k'], m['z'], m.k",
        "u.num, u.word, union_tag(u)::VARCHAR, union_extract(u, 'word')",
        "1 IN l, 3 IN l, 3 NOT IN [1, 2], 'b' IN 'abc'",
        "l::VARCHAR[], l::VARCHAR, s::VARCHAR, m::MAP(VARCHAR, DOUBLE), NULL::DECIMAL(3, 1)[][]",
        "(1, 'a')::ROW(x BIGINT, \"y z\" VARCHAR), NULL::TUPLE(INTEGER, VARCHAR)",
        "(1, NULL) = (1, NULL), (i, 2) < (2, 3), l = [1, 2, NULL], [1] < [1, 0], (i, 1) IN ((1, 1), (2, 1))",
        "(DATE '2024-01-02' + i, i) = ('2024-01-04', 2), ['2024-01-03'] = [DATE '2024-01-01' + i]",
        "(i, 2) IN (SELECT (2, 2)), l IN (SELECT [1, 2, NULL]), (SELECT s.a + t.s.a)",
        "CASE WHEN i = 2 THEN l ELSE [] END, coalesce(NULL, s), nullif(l, l)",
        "'00112233-4455-6677-8899-aabbccddeeff'::UUID AS id, [id], '12:00:00.123456'::TIME_NS AS clock",
    ],
)
def test_as_duckdb(con, duck, items):
    ours, theirs = (each.sql(f"SELECT {items} FROM {ROW}") for each in (con, duck))
    assert ours.fetchall() == theirs.fetchall()
    assert ours.types == [str(each) for each in theirs.types]
    assert ours.columns == theirs.columns


def test_types_that_duckdb_lacks(con):
    wide = Decimal("-" + "9" * 60 + ".25")
    columns = {
        "DECIMAL(70,2)": (pa.array([wide], pa.decimal256(70, 2)), wide),
        "DURATION_S": (pa.array([-90], pa.duration("s")), timedelta(seconds=-90)),
        "DURATION_NS": (pa.array([1500], pa.duration("ns")), timedelta(microseconds=1)),
        "INTERVAL_NS": (pa.array([(1, 2, 3001)], pa.month_day_nano_interval()), timedelta(32, 0, 3)),
        "TIME_NS": (pa.array([1999], pa.time64("ns")), time(0, 0, 0, 1)),
        "TIMESTAMP_NS WITH TIME ZONE": (
            pa.array([1000], pa.timestamp("ns", "Asia/Tokyo")),
            datetime(1970, 1, 1, 0, 0, 0, 1, UTC),
        ),
    }
    for name, (array, value) in columns.items():
        con.register("t", pa.table({"x": array}))
        rows = con.sql(f"SELECT x, x::{name}, [x] FROM t")
        assert rows.types == [name, name, f"{name}[]"]
        assert rows.fetchall() == [(value, value, [value])]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT k FROM t",
        "SELECT k FROM t GROUP BY k",
        "SELECT k FROM t WHERE k = k ORDER BY k LIMIT 1",
        "SELECT k FROM t FULL JOIN t u USING (k)",
        "SELECT k FROM t UNION SELECT k FROM t",
        "SELECT k FROM t INTERSECT SELECT k FROM t",
        "SELECT k FROM v",
    ],
)
def test_a_column_that_passes_through_keeps_its_arrow_type(con, query):
    for array in (
        pa.array([1], pa.timestamp("s", "Europe/Paris")),
        pa.array([1.5], pa.float32()).cast(pa.float16()),
        pa.array([[Decimal(1)]], pa.list_(pa.decimal32(5, 0), 1)),
    ):
        con.register("t", pa.table({"k": array}))
        con.execute("CREATE OR REPLACE VIEW v AS FROM t")
        assert con.sql(query).to_arrow()["k"].chunk(0) == array


@pytest.mark.parametrize(
    "query",
    [
        "SELECT coalesce(k, '2024-01-01 00:00:00.25') FROM t WHERE k IS NULL",
        "SELECT greatest(k, '2024-01-01 00:00:00.25') FROM t WHERE k = '2024-01-01'",
        "SELECT k + INTERVAL 250 MILLISECOND FROM t WHERE k < '2024-01-01 00:00:00.25'",
        "SELECT [k, '2024-01-01 00:00:00.25'][2] FROM t WHERE k IS NULL",
        "SELECT max(k) FROM (FROM t UNION ALL SELECT TIMESTAMP '2024-01-01 00:00:00.25')",
        "CREATE TABLE u AS FROM t; INSERT INTO u VALUES ('2024-01-01 00:00:00.25'); SELECT max(k) FROM u",
    ],
)
def test_a_computed_value_is_not_cut_to_its_inputs_arrow_type(con, query):
    con.register("t", pa.table({"k": pa.array([datetime(2024, 1, 1), None], pa.timestamp("s"))}))
    assert con.sql(query).to_arrow().column(0).to_pylist() == [datetime(2024, 1, 1, 0, 0, 0, 250_000)]


def test_shell_formats(shell):
    query = f"SELECT l, s, m, u, (1, 'a\"') AS r FROM {ROW}"
    assert json.loads(shell("--format", "json", "-c", query).stdout) == [
        {
            "l": [1, 2, None],
            "s": {"a": 1, "b": {"c": ["x"]}},
            "m": {"k": 1.5},
            "u": {"word": "two"},
            "r": [1, 'a"'],
        }
    ]
    assert (
        shell("--format", "csv", "-c", f"SELECT l, m, u FROM {ROW}").stdout
        == 'l,m,u\n"[1, 2, NULL]",{k=1.5},two\n'
    )
    assert "│ {'a': 1, 'b': {'c': [x]}} │" in shell("-c", query).stdout


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT " + "[" * 65 + "1" + "]" * 65, "more than 64 levels"),
        ("SELECT NULL::INTEGER" + "[]" * 65, "more than 64 levels"),
        ("SELECT " + "[" * 100_000, "more than 1000 levels"),
        ("SELECT " + "{a: " * 100_000, "more than 1000 levels"),
        ("SELECT " + "MAP {1: " * 100_000, "more than 1000 levels"),
        ("SELECT NULL::INTEGER" + "[]" * 100_000, "more than 1000 levels"),
        ("SELECT NULL::" + "STRUCT(a " * 100_000, "more than 1000 levels"),
        ("SELECT x" + "[1]" * 100_000, "more than 1000 levels"),
        ("SELECT x" + ".y" * 100_000, "more than 1000 levels"),
        ("SELECT (s, s) AS s FROM (" * 60 + "SELECT 1 AS s" + ")" * 60, "more than 100000 fields"),
    ],
    ids=lambda value: value[:25],
)
def test_deep_nesting_is_refused(con, query, message):
    with pytest.raises(thresher.Error, match=message):
        con.execute(query)


def test_the_deepest_type_works(con):
    (value,) = con.execute("SELECT DISTINCT " + "[" * 64 + "i" + "]" * 64 + " FROM range(1) t(i)").fetchone()
    assert str(value) == "[" * 64 + "0" + "]" * 64
