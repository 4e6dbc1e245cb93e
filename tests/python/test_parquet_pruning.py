"""Page indexes, Bloom filters and struct fields save reading, and change no answer."""

import random
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 300_000


def skipped_rows(con, sql):
    note = re.search(r"Bloom filters: (\d+)", con.sql(f"EXPLAIN ANALYZE {sql}").fetchall()[0][1])
    return int(note[1]) if note else 0


@pytest.mark.parametrize("use_dictionary", [False, True])
def test_page_indexes(con, tmp_path, use_dictionary):
    sql = f"""SELECT i, CASE WHEN i // 9000 % 3 > 0 THEN printf('%07d', i // 10) END AS s,
              [i] AS l, i % 7 AS m
              FROM range({ROWS}) r(i)"""
    con.execute(f"CREATE TABLE t AS {sql}")
    path = tmp_path / "t.parquet"
    pq.write_table(
        con.sql("FROM t").to_arrow(),
        path,
        write_page_index=True,
        data_page_size=9000,
        use_dictionary=use_dictionary,
    )
    rng = random.Random(1)
    for low in [0, 119_990, ROWS - 5, *rng.sample(range(ROWS), 3)]:
        for condition in [
            f"i BETWEEN {low} AND {low + 3000} AND m = 3",
            f"i IN (5, {low})",
            f"s = '{low // 10:07}'",
            f"s IS NULL AND i >= {low} AND i < {low + 20000}",
        ]:
            actual = con.sql(f"FROM '{path}' WHERE {condition}").to_arrow()
            assert actual.equals(con.sql(f"FROM t WHERE {condition}").to_arrow()), condition
    assert skipped_rows(con, f"FROM '{path}' WHERE i = 123456") > 0.9 * ROWS


@pytest.mark.parametrize("kind", ["TINYINT", "UINTEGER", "BIGINT", "DOUBLE", "FLOAT", "VARCHAR"])
def test_bloom_filters(con, duck, tmp_path, kind):
    path = tmp_path / "t.parquet"
    first = "4000000000" if kind == "UINTEGER" else "-100"
    duck.execute(f"COPY (SELECT ({first} + i % 50 * 4)::{kind} AS v FROM range(10000) r(i)) TO '{path}'")
    for step in range(4, 196, 12):
        sql = f"SELECT count(*) FROM '{path}' WHERE v = ({first} + {step})::{kind}"
        assert con.sql(sql).fetchall() == [(200,)]
    absent = f"FROM '{path}' WHERE v IN (({first} + 41)::{kind}, ({first} + 42)::{kind})"
    assert skipped_rows(con, absent) == 10_000


def test_only_the_needed_fields_of_a_struct_are_read(con, tmp_path):
    path = tmp_path / "t.parquet"
    values = [{"a": {"x": 1, "bad": "b"}, "n": 2}, None, {"a": None, "n": 3}]
    pq.write_table(pa.table({"s": values}), path)
    chunk = pq.read_metadata(path).row_group(0).column(1)
    with path.open("r+b") as file:
        file.seek(chunk.dictionary_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)
    rows = con.sql(f"SELECT t.x, n FROM (SELECT s.a AS t, s['n'] AS n FROM '{path}')").fetchall()
    assert rows == [(1, 2), (None, None), (None, 3)]
    with pytest.raises(Exception, match=r'column "s" in row group 0 of .*t\.parquet'):
        con.sql(f"SELECT s.a FROM '{path}'").fetchall()
