"""The file of format 1 opens, whole, in this version, and docs/format.md describes what this version writes.

`python tests/python/test_database_format.py` made the file. It must not change once it has been released.
"""

import shutil
import uuid
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from format_reader import Reader

import thresher

RELEASED = Path(__file__).with_name("data") / "format_1.thresher"
ENCODINGS = ["true", "false", "packed", "deltas", "runs", "dictionary", "alp", "fsst"]
#: With two zones, in types that the plain reader knows.
ENCODED = """
    SELECT i AS id, i * 7919 % 2111 AS scattered, (i // 300)::TINYINT AS runs,
    (i % 5 * 10 ** 18)::UBIGINT AS far,
        if(i % 100 = 0, 1 / 3, i % 16 / 4) AS quarters, (i % 9 / 10)::FLOAT AS tenths,
        nullif(['red', 'green', 'none'][1 + i % 3], 'none') AS colour, if(i % 50 = 0, NULL,
        'é ' || i % 700) AS text,
        if(i % 7 = 0, NULL, range(i % 3)) AS items, if(i % 11 = 0, NULL, {'n': i % 4, 's': 'x' || i % 2})
        AS pair,
        if(i % 2 = 0, (i % 5)::UNION(n BIGINT, s VARCHAR), 'a'::UNION(n BIGINT, s VARCHAR)) AS either
    FROM range(2100) r(i)
"""
TYPED = """
    SELECT true, -1::TINYINT, -2::SMALLINT, -3, -4::BIGINT, -(2 ** 100)::HUGEINT, 5::UTINYINT, 6::USMALLINT,
        7::UINTEGER, 18446744073709551615::UBIGINT, 'nan'::FLOAT, -0.0::DOUBLE, 1.25, 1.5::DECIMAL(38, 10),
        DATE '2024-02-29', TIME '12:34:56.789', TIMESTAMP '2024-02-29 01:02:03', '2024-02-29'::TIMESTAMP_NS,
        TIMESTAMPTZ '2024-02-29 01:02:03+02', INTERVAL '1 month 2 days 3 seconds', 'a text of some length',
        '\\x00\\xFF'::BLOB, '0190a8c0-0000-7000-8000-000000000001'::UUID, '{"a": 1}'::JSON, 'ok'::mood,
        [[1], NULL, []], MAP {'k': 1.5}, {'a': {'b': [DATE '2000-01-01']}}, union_value(s := 'text'),
        ~1::UHUGEINT, '10:00:00-02:30'::TIMETZ, '0110'::BIT, [1, 2]::FLOAT[2], '2024-02-29'::TIMESTAMP_S,
        'É' COLLATE NOCASE.NOACCENT, {'b': [1.5, NULL], 'a': (DATE '2000-01-01', 'x', true, 1e3)}::VARIANT
"""
OBJECTS = """
    CREATE SCHEMA sales;
    CREATE TYPE mood AS ENUM ('sad', 'ok');
    CREATE SEQUENCE ids START 10;
    CREATE MACRO twice(x) AS 2 * x;
    CREATE TABLE sales.shops (id BIGINT PRIMARY KEY DEFAULT nextval('ids'), city VARCHAR NOT NULL UNIQUE);
    CREATE TABLE sales.orders (shop BIGINT REFERENCES sales.shops, n INTEGER CHECK (n > 0), more AS (n + 1));
    CREATE INDEX by_n ON sales.orders (n);
    CREATE VIEW sales.report AS SELECT city, twice(more) FROM sales.orders JOIN sales.shops ON shop = id;
    COMMENT ON TABLE sales.shops IS 'Where we sell';
    INSERT INTO sales.shops (city) VALUES ('Oslo');
    INSERT INTO sales.orders VALUES (10, 3);
"""


def arrow_types():
    numbers = pa.array([1, None, -3])
    texts = pa.array(["a", None, "a text of some length"])
    members, offsets = pa.array([0, 1, 0], pa.int8()), pa.array([0, 2, 2], pa.int32())
    columns = [
        pa.nulls(3),
        pa.array([0.5, None, 2], pa.float32()).cast(pa.float16()),
        pa.array([Decimal("1e60"), None, Decimal("-0.01")], pa.decimal256(70, 2)),
        pa.array([date(2024, 2, 29), None, date(1960, 1, 1)], pa.date64()),
        pa.array([1, None, 3], pa.time64("ns")),
        pa.array([datetime(2024, 2, 29), None, datetime(1960, 1, 1)], pa.timestamp("ns", "Europe/Paris")),
        numbers.cast(pa.timestamp("s")),
        numbers.cast(pa.duration("ms")),
        pa.array([(1, 2, 3), None, (0, 0, -1)], pa.month_day_nano_interval()),
        texts.cast(pa.large_string()),
        texts.cast(pa.string_view()),
        pa.array([b"abc", None, b"\0\0\0"], pa.binary(3)),
        pa.array([uuid.UUID(int=1).bytes, None, uuid.UUID(int=2**127).bytes], pa.uuid()),
        pa.array([[1, 2], None, [3, None]], pa.list_(pa.int16(), 2)),
        pa.UnionArray.from_dense(members, offsets, [numbers, texts], ["n", "s"]),
        pa.UnionArray.from_sparse(members, [numbers, texts], ["n", "s"]),
    ]
    return pa.table({f"c{place}": column for place, column in enumerate(columns)})


def fill(con):
    con.execute(OBJECTS)
    con.register("arrow", arrow_types())
    for encoding in ENCODINGS:
        table = f"encoded_{encoding}"
        con.execute(f"""
            SET debug_encode_tables = '{encoding}';
            CREATE TABLE typed_{encoding} AS {TYPED};
            INSERT INTO typed_{encoding} DEFAULT VALUES;
            CREATE TABLE arrow_{encoding} AS FROM arrow;
            CREATE TABLE {table} AS {ENCODED};
            CREATE UNIQUE INDEX {table}_key ON {table} (scattered);
            DELETE FROM {table} WHERE id % 1000 = 1;
            UPDATE {table} SET colour = 'red', text = NULL, items = [9], runs = -1 WHERE id % 1000 = 2;
        """)


def table_names(con):
    return [name for (name,) in con.execute("SHOW TABLES").fetchall() if name != "arrow"]


def test_the_released_file_opens(con, tmp_path):
    fill(con)
    stored = thresher.connect(shutil.copy(RELEASED, tmp_path))
    assert stored.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert table_names(stored) == table_names(con)
    for table in table_names(con):
        assert stored.table(table).to_arrow().schema == con.table(table).to_arrow().schema
        query = f"SELECT COLUMNS(*)::VARCHAR FROM {table}"
        assert stored.execute(query).fetchall() == con.execute(query).fetchall()
    for encoding in ENCODINGS:
        lookups = [
            f"SELECT id FROM encoded_{encoding} WHERE scattered = {i * 7919 % 2111}" for i in (5, 2099)
        ]
        assert [stored.execute(sql).fetchall() for sql in lookups] == [[(5,)], [(2099,)]]

    assert stored.execute("FROM sales.report").fetchall() == [("Oslo", 8)]
    assert stored.execute("INSERT INTO sales.shops (city) VALUES ('Lima') RETURNING id").fetchall() == [(11,)]
    assert stored.execute("SELECT max(comment) FROM duckdb_tables()").fetchall() == [("Where we sell",)]
    for table, values in [
        ("shops", "10, 'Rome'"),
        ("shops", "1, 'Oslo'"),
        ("orders", "9, 1"),
        ("orders", "10, 0"),
    ]:
        with pytest.raises(thresher.IntegrityError):
            stored.execute(f"INSERT INTO sales.{table} VALUES ({values})")


def test_the_manual_is_enough_for_a_reader(con, tmp_path):
    fill(con)
    with thresher.connect(tmp_path / "new.thresher") as new:
        fill(new)
    for path in (RELEASED, tmp_path / "new.thresher"):
        reader = Reader(path)
        tables = {name: list(rows) for name, rows in reader.tables() if name.startswith("encoded")}
        assert tables == {f"encoded_{name}": con.table(f"encoded_{name}").fetchall() for name in ENCODINGS}
        assert reader.encodings == set(range(8))


if __name__ == "__main__":
    with thresher.connect(RELEASED) as released:
        fill(released)
