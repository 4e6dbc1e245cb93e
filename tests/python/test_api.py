import gc
import weakref
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import thresher

ENDLESS = "SELECT * FROM range(1000000000000000)"


def test_python_values_are_duckdbs(con, duck):
    sql = """SELECT true, 1::TINYINT, 18446744073709551615::UBIGINT, -170141183460469231731687303715884105727,
        1.50, -1e-30::DECIMAL(38, 37), 0.1::FLOAT, 1e300, 'é', 'x'::BLOB, NULL,
        DATE '1969-12-31', DATE '10000-01-01', DATE 'infinity', TIME '01:02:03.5', TIME '24:00:00',
        TIMESTAMP '1969-12-31 23:59:59.25', TIMESTAMP '-infinity', INTERVAL '1 month -2 days -3 seconds'"""
    assert repr(con.execute(sql).fetchall()) == repr(duck.execute(sql).fetchall())


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT I, t.s, i + 1, -i, count(*), sum(i), avg(i), max(s) AS Top FROM t GROUP BY ALL",
        "SELECT i::BIGINT, i / 2, i * 1.5, i IS NULL, i IN (1, 2), s LIKE 'a%', coalesce(i, 2.5) FROM t",
        "SELECT * FROM (SELECT i, i, s AS I FROM t), range(2), range(2) r, (VALUES (1, 'a'))",
        "SELECT * FROM t FULL JOIN (SELECT 1::BIGINT AS i, 2 AS j) USING (i)",
        "SELECT (SELECT max(i) FROM t), EXISTS (SELECT 1), CASE WHEN i > 0 THEN s END FROM t",
    ],
)
def test_names_and_types_are_duckdbs(con, duck, sql):
    for engine in (con, duck):
        engine.execute("CREATE TABLE t (i INTEGER, s VARCHAR)")
    ours, theirs = con.sql(sql), duck.sql(sql)
    assert (ours.columns, ours.types) == (theirs.columns, list(map(str, theirs.types)))


def test_registered_data_and_files_join(con, tmp_path):
    path = tmp_path / "orders.parquet"
    pq.write_table(pa.table({"id": [1, 2, 2], "price": [Decimal("1.50"), Decimal("2.25"), None]}), path)
    con.register("names", pa.table({"id": [1, 2], "name": ["one", "two"]}))
    con.execute(f"CREATE VIEW orders AS SELECT * FROM '{path}'")
    query = con.sql(
        "SELECT name, sum(price) AS total FROM orders JOIN names USING (id) GROUP BY 1 ORDER BY 1"
    )
    assert query.fetchall() == [("one", Decimal("1.50")), ("two", Decimal("2.25"))]
    assert query.to_arrow().to_pydict() == {
        "name": ["one", "two"],
        "total": [Decimal("1.50"), Decimal("2.25")],
    }
    assert pa.table(query) == query.to_arrow()
    assert con.execute(f"SELECT count(orders.id) FROM '{path}', read_parquet('{path}')").fetchone() == (9,)


def test_a_view_reads_the_file_as_it_is_now(con, tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"x": [1]}), path)
    con.execute(f"CREATE VIEW v AS FROM '{path}'")
    pq.write_table(pa.table({"x": [date(2024, 1, 2)], "y": [1]}), path)
    assert con.execute("FROM v").fetchall() == [(date(2024, 1, 2), 1)]


def test_a_stream_is_registered_once_and_read_many_times(con):
    table = pa.table({"at": [datetime(2024, 1, 1), None]})
    con.register("stream", pa.RecordBatchReader.from_batches(table.schema, table.to_batches()))
    con.register("own", con.sql("FROM stream"))
    assert con.execute("SELECT count(*) FROM stream a, stream b, own").fetchall() == [(8,)]


def test_a_registered_name_is_text(con):
    con.register('odd "name"; DROP', pa.table({"x": [1]}))
    assert con.execute('FROM "odd ""name""; DROP"').fetchall() == [(1,)]


def test_unregister_lets_go_of_the_data(con):
    class Bytes(bytearray):
        pass

    memory = Bytes(64)
    alive = weakref.ref(memory)
    con.register("t", pa.table({"x": pa.Array.from_buffers(pa.int64(), 8, [None, pa.py_buffer(memory)])}))
    del memory
    assert con.execute("SELECT sum(x) FROM t").fetchall() == [(0,)]
    assert alive() is not None
    con.unregister("t")
    gc.collect()
    assert alive() is None
    with pytest.raises(thresher.CatalogError):
        con.execute("FROM t")


def test_sql_is_lazy_and_runs_for_each_request(con):
    con.sql("CREATE TABLE t (s VARCHAR); INSERT INTO t VALUES ('1')")
    query = con.sql("SELECT s::INTEGER FROM t")
    assert query.fetchall() == [(1,)]
    assert con.execute("INSERT INTO t VALUES ('2')").fetchall() == [(1,)]
    assert [query.fetchone(), query.fetchall()] == [(1,), [(2,)]]
    assert con.sql(f"SELECT count(*) FROM ({ENDLESS}) WHERE range % 2 = 0").types == ["BIGINT"]


def test_an_empty_result_keeps_its_schema(con):
    table = con.sql("SELECT 1 AS n, sum(1) AS total HAVING false").to_arrow()
    assert table.num_rows == 0
    assert table.schema == pa.schema({"n": pa.int32(), "total": pa.decimal128(38, 0)})


def test_results_stream_and_do_not_block_one_another():
    con = thresher.connect(threads=1)
    unread = [con.execute(ENDLESS) for _ in range(3)]
    reader = pa.RecordBatchReader.from_stream(con.sql(ENDLESS))
    assert reader.read_next_batch()[0][:2].to_pylist() == [0, 1]
    assert con.execute("SELECT 42").fetchall() == [(42,)]
    assert [result.fetchone() for result in unread] == [(0,)] * 3


def test_a_result_outlives_its_table_and_connection(con):
    con.execute("CREATE TABLE t AS SELECT 'the row numbered ' || i AS s FROM range(500000) r(i)")
    result = con.execute("FROM t")
    con.execute("INSERT INTO t VALUES ('late'); DROP TABLE t; SET threads = 3; SELECT 1")
    con.close()
    assert result.fetchall() == [(f"the row numbered {i}",) for i in range(500000)]
    with pytest.raises(thresher.InvalidInputError, match="closed"):
        con.execute("SELECT 1")
