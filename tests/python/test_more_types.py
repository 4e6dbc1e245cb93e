"""Arrays, coarse timestamps, TIMETZ, UHUGEINT, BIT, VARIANT and collations, against DuckDB."""

import datetime
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import thresher

EXPRESSIONS = """
    '2024-01-01 10:00:00.5'::TIMESTAMP_S; '2024-01-01 10:00:00.4996'::TIMESTAMP_MS; 'infinity'::TIMESTAMP_S
    TIMESTAMP '1960-01-01 10:00:00.5'::TIMESTAMP_S; '2024-01-01'::TIMESTAMP(0); '2024-01-01'::TIMESTAMP(2)
    '2024-01-01'::TIMESTAMP_S + INTERVAL 1 MILLISECOND; year('2024-01-01'::TIMESTAMP_MS)
    '2024-01-01'::TIMESTAMP_S = TIMESTAMP '2024-01-01 00:00:00.4'; ['2024-01-01 00:00:00.7']::TIMESTAMP_S[]
    array_value(1, 2); [1, 2]::INTEGER[2]; TRY_CAST([1, 2] AS INTEGER[3]); '[1, 2]'::DOUBLE[2]
    [1, 2]::INTEGER[3]; [[1], [2]]::INTEGER[1][2]; [[1], [2, 3]]::INTEGER[1][]; array_value(1, 2)[1:1]
    array_value(1, 2)[2]; list_append(array_value(1, 2), 3); list_filter(array_value(1, 2), lambda x: x > 1)
    array_value(1, 2) = [1, 2]; array_cross_product([1, 2, 3]::FLOAT[3], [2, 3, 4]::FLOAT[3])
    '[1, 2]'::JSON::INTEGER[2]; array_distance([0, 0]::FLOAT[2], [3, 4]::FLOAT[2])
    array_negative_dot_product([1]::DOUBLE[1], [3]::DOUBLE[1]); '10:00:00+02'::TIMETZ; '10:00:00'::TIMETZ
    '10:00:00.5-02:30'::TIMETZ; '24:00:00+15:59:59'::TIMETZ; '10:00+16'::TIMETZ
    '10:00:00+02'::TIMETZ = '08:00:00+00'; '10:00:00+02'::TIMETZ < '08:00:00+00'; '10:00:00+02'::TIMETZ::TIME
    TIME '10:00'::TIMETZ; TIMESTAMPTZ '2020-01-01 10:00:00+02'::TIMETZ
    '23:00:00+02'::TIMETZ + INTERVAL 2 HOUR; '01:00:00+02'::TIMETZ - INTERVAL 2 HOUR
    hour('10:00:00+02'::TIMETZ); DATE '2020-01-01' + '10:00:00+02'::TIMETZ
    date_part('timezone', '10:00:00+02'::TIMETZ); timezone_minute('10:00:00-02:30'::TIMETZ)
    epoch('10:00:00+02'::TIMETZ); extract(minute FROM '1:02:00+02'::TIMETZ)
    timezone(INTERVAL 3 HOUR, '10:00:00+02'::TIMETZ); '10:00:00+02'::TIMETZ AT TIME ZONE 'Asia/Tokyo'
    typeof(current_time); to_json('10:00:00+02'::TIMETZ); 340282366920938463463374607431768211455
    340282366920938463463374607431768211455 + 1; (-1)::UHUGEINT; 1::UHUGEINT + 1; 1::UHUGEINT - 2
    1::UHUGEINT + 1::HUGEINT; 3::UHUGEINT * 2::UBIGINT; 3::UHUGEINT // 2; 7::UHUGEINT % 4; 7::UHUGEINT % 0
    1::UHUGEINT / 2; ~1::UHUGEINT; hex(255::UHUGEINT); 6::UHUGEINT >> 1; 1::UHUGEINT << 100; 2.5::UHUGEINT
    2.5::DOUBLE::UHUGEINT; '12'::UHUGEINT::TINYINT; (~0::UHUGEINT)::HUGEINT; (~0::UHUGEINT)::DOUBLE
    -1 < 1::UHUGEINT; sqrt(4::UHUGEINT); sum(1::UHUGEINT); max(~0::UHUGEINT); sign(3::UHUGEINT); '101'::BIT
    'x1F'::BIT; '102'::BIT; 5::TINYINT::BIT; 1.5::FLOAT::BIT; true::BIT; '101'::BIT::INTEGER
    '11111111'::BIT::TINYINT; '111111111'::BIT::TINYINT; '\\xAA'::BLOB::BIT; '100000101'::BIT::BLOB
    '101'::BIT << 1; '101'::BIT >> 1; '101'::BIT >> 5; ~'101'::BIT; '101'::BIT & '110'; '101'::BIT | '1'
    xor('101'::BIT, '110'::BIT); bitstring('101', 8); bit_position('1'::BIT, '001'::BIT)
    get_bit('100'::BIT, 0); get_bit('100'::BIT, 3); set_bit('101'::BIT, 1, 1); bit_count('101'::BIT)
    length('101'::BIT); octet_length('101'::BIT); {'b': ['x, y', NULL], 'a': 1.5}::VARIANT
    '{"a": 1, "b": [1.5, -1, null]}'::JSON::VARIANT; 'null'::JSON::VARIANT; MAP {'a': 1}::VARIANT
    ({'a': {'b': 7}}::VARIANT).a.b; ([1, 2]::VARIANT)[2]; ([1, 2]::VARIANT)[3]; ({'a': 1}::VARIANT)['z']
    variant_typeof({'a': 1, 'b': 2}::VARIANT); variant_typeof(1.5::VARIANT); variant_typeof(NULL::VARIANT)
    variant_typeof(false::VARIANT); variant_typeof('1'::JSON::VARIANT); '12'::VARIANT::INTEGER
    1.5::VARIANT::INTEGER; [1]::VARIANT::INTEGER; TRY_CAST('x'::VARIANT AS INTEGER)
    {'a': '1'}::VARIANT::STRUCT(a INTEGER, b DATE); [[1], [2, NULL]]::VARIANT::VARCHAR[][]
    1::VARIANT::INTEGER[]; {'a': DATE '2020-01-01', 'b': [true]}::VARIANT::JSON; to_json({'k': 'x'::VARIANT})
    [1::VARIANT, 'a'::VARIANT]; 1::VARIANT = 1.0::VARIANT; 1::VARIANT = 1; '1'::VARIANT = 1
    1::VARIANT < 'a'::VARIANT; 2::VARIANT IN (1, 2)
    {'b': 1, 'a': 2}::VARIANT = {'a': 2::BIGINT, 'b': 1}::VARIANT
    DATE '2020-01-01'::VARIANT = TIMESTAMP '2020-01-01'; variant_keys({'a': {'b': 1}}::VARIANT, 'a')
    variant_exists({'a': 1}::VARIANT, ['a', 'b']); variant_array_length([1, 2]::VARIANT)
    variant_type({'a': 1}::VARIANT, 'a'); 'a' COLLATE NOCASE = 'A'; 'é' COLLATE NOACCENT = 'e'
    'É' COLLATE NOCASE.NOACCENT = 'e'; 'É' COLLATE NOACCENT = 'e'; 'a' COLLATE NOCASE = 'A' COLLATE NOACCENT
    'a' COLLATE NOCASE < 'B'; 'a' COLLATE C = 'A'; 'a' COLLATE NOCASE; 'ab' COLLATE NOCASE LIKE 'A%'
    contains('abc' COLLATE NOCASE, 'B'); instr('abc' COLLATE NOCASE, 'B'); upper('a' COLLATE NOCASE) = 'a'
    'a' COLLATE NOCASE IN ('A', 'x'); 'b' COLLATE NOCASE BETWEEN 'A' AND 'C'
    CASE 'a' COLLATE NOCASE WHEN 'A' THEN 1 END; nullif('a' COLLATE NOCASE, 'A')
    'a' COLLATE NOCASE IN (SELECT 'A'); list_filter(['a', 'A', 'b'], lambda x: x COLLATE NOCASE = 'A')
    list_contains(['a' COLLATE NOCASE], 'A'); list_position(['b', 'a' COLLATE NOCASE], 'A')
    list_sort(['B', 'a' COLLATE NOCASE])
    (SELECT count(DISTINCT x COLLATE NOCASE) FROM unnest(['a', 'A']) u(x))
"""
#: For a row number i. Some values differ but are equal.
COLUMNS = {
    "INTEGER[2]": "[i % 3, i % 2]",
    "TIMESTAMP_S": "make_timestamp(i * 300000)",
    "TIMESTAMP_MS": "make_timestamp(i * 300)",
    "TIMETZ": "(10 + i % 3) || ':00:00+0' || i % 2",
    "UHUGEINT": "if(i % 2 = 0, i::UHUGEINT % 7, ~(i::UHUGEINT % 7))",
    "BIT": "bin(i % 11)",
    "VARIANT": (
        "[(i % 3)::VARIANT, (i % 4)::DECIMAL(3, 1)::VARIANT, ('t' || i % 2)::VARIANT, "
        "[i % 2]::VARIANT][1 + i % 4]"
    ),
    "VARCHAR COLLATE NOCASE": "['a', 'A', 'b', 'É', 'é', 'Z', 'B'][1 + i % 7]",
    "VARCHAR COLLATE NOACCENT": "['e', 'é', 'f', 'E', 'è'][1 + i % 5]",
}
KEY_QUERIES = [
    "SELECT min(i), count(*) FROM t GROUP BY k ORDER BY 1",
    "SELECT i FROM t ORDER BY k DESC, i",
    "SELECT i FROM t ORDER BY k, i LIMIT 5",
    "SELECT count(DISTINCT k), (SELECT count(*) FROM (SELECT DISTINCT k FROM t)) FROM t",
    "SELECT count(*), sum(a.i * b.i) FROM t a JOIN t b ON a.k = b.k",
    "SELECT count(*), sum(a.i) FROM t a JOIN t b ON a.k < b.k",
    "SELECT i, rank() OVER (ORDER BY k), count(*) OVER (PARTITION BY k) FROM t ORDER BY i",
    "SELECT count(*) FROM t WHERE k IN (SELECT k FROM t WHERE i < 3)",
    (
        "SELECT count(*) FILTER (k = (SELECT max(k) FROM t)), count(*) FILTER (k = (SELECT min(k) FROM t)) "
        "FROM t"
    ),
    "SELECT list(i ORDER BY k, i) FROM t",
    "SELECT count(*) FROM (SELECT k FROM t WHERE i < 9 UNION SELECT k FROM t WHERE i > 30)",
    "SELECT i, (SELECT count(*) FROM t b WHERE b.k = a.k) FROM t a ORDER BY i",
]
DOCUMENTS = """
    SELECT i, [{'id': i, 'tags': ['a', NULL], 'price': 1.25, 'more': {'at': DATE '2020-01-01'}}::VARIANT,
        {'id': 'text', 'tags': 7}::VARIANT, {'tags': ['b']}::VARIANT, repeat('long ', 20)::VARIANT, NULL,
        (i / 8)::VARIANT,
        range(300)::VARIANT, '{"id": null, "o": {}}'::JSON::VARIANT,
        '0190a8c0-0000-7000-8000-000000000001'::UUID::VARIANT,
        [true::VARIANT, TIMESTAMP '2020-01-01 01:02:03'::VARIANT, 'x'::BLOB::VARIANT,
        (-1e20)::DECIMAL(30, 2)::VARIANT]::VARIANT
    ][1 + i % 10] AS v FROM range(3000) r(i)
"""


def outcome(connection, sql):
    try:
        return connection.execute(sql).fetchall()
    except Exception as error:
        assert "Internal" not in type(error).__name__
        return "an error"


@pytest.mark.parametrize(
    "expression", [each for line in EXPRESSIONS.strip().split("\n") for each in line.split(";")]
)
def test_expressions(con, duck, expression):
    sql = f"SELECT x::VARCHAR, typeof(x) FROM (SELECT {expression} AS x)"
    assert outcome(con, sql) == outcome(duck, sql)


def create(kind):
    return f"""CREATE TABLE t (i INTEGER, k {kind});
        INSERT INTO t SELECT i, if(i % 13 = 5, NULL, {COLUMNS[kind]}) FROM range(40) r(i)"""


@pytest.mark.parametrize("kind", COLUMNS)
def test_each_is_a_key_and_can_be_stored(duck, tmp_path, kind):
    duck.execute(create(kind))
    with thresher.connect(tmp_path / "a.thresher") as con:
        con.execute(f"{create(kind)}; CREATE TABLE copy AS FROM t; EXPORT DATABASE '{tmp_path / 'out'}'")
    con, imported = thresher.connect(tmp_path / "a.thresher"), thresher.connect()
    imported.execute(f"IMPORT DATABASE '{tmp_path / 'out'}'")
    con.execute("DROP TABLE t; ALTER TABLE copy RENAME TO t")
    for sql in KEY_QUERIES:
        expected = duck.execute(sql).fetchall()
        assert con.execute(sql).fetchall() == expected, sql
    assert imported.execute("DESCRIBE t").fetchall() == con.execute("DESCRIBE t").fetchall()
    con.execute(
        f"CREATE TABLE keyed (k {kind} PRIMARY KEY); INSERT INTO keyed SELECT DISTINCT k FROM t WHERE i < 5"
    )
    with pytest.raises(thresher.IntegrityError):
        con.execute("INSERT INTO keyed SELECT k FROM t WHERE i = 1")


def test_a_key_follows_its_collation(con):
    con.execute("CREATE TABLE t (k VARCHAR PRIMARY KEY COLLATE NOCASE); INSERT INTO t VALUES ('A')")
    for values in ["('a')", "('B'), ('b')"]:
        with pytest.raises(thresher.IntegrityError):
            con.execute(f"INSERT INTO t VALUES {values}")
    assert con.execute("SELECT greatest(k, 'b'), least(k, 'B') FROM t").fetchall() == [("b", "A")]


@pytest.mark.parametrize("extension", ["parquet", "arrow", "csv", "json"])
@pytest.mark.parametrize("kind", COLUMNS)
def test_each_comes_back_from_a_file(con, tmp_path, kind, extension):
    path = tmp_path / f"t.{extension}"
    con.execute(
        f"{create(kind)}; COPY t TO '{path}'; CREATE TABLE back AS FROM t LIMIT 0; COPY back FROM '{path}'"
    )
    rows = "SELECT i, k::VARCHAR FROM {}"
    assert con.execute(rows.format("back")).fetchall() == con.execute(rows.format("t")).fetchall()


def test_a_file_is_held_to_the_columns_type(con, tmp_path):
    (tmp_path / "t.csv").write_text('at,point\n2020-01-01 00:00:00.7,"[1, 2]"\n')
    (tmp_path / "t.json").write_text('{"at": "2020-01-01 00:00:00.7", "point": [1, 2]}')
    for path in tmp_path.iterdir():
        con.execute(
            f"""CREATE OR REPLACE TABLE t ("at" TIMESTAMP_S, point INTEGER[2]); COPY t FROM '{path}'"""
        )
        assert con.execute("FROM t").fetchall() == [(datetime.datetime(2020, 1, 1, 0, 0, 1), [1, 2])]
        with pytest.raises(thresher.Error):
            con.execute(f"""CREATE TABLE u ("at" TIMESTAMP, point INTEGER[3]); COPY u FROM '{path}'""")


def test_values_in_python_and_arrow(con):
    time = datetime.time(10, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))
    sql = (
        "SELECT $1, ~0::UHUGEINT, '01'::BIT, {'a': [1.5::DOUBLE, NULL]}::VARIANT, array_value(1), "
        "'epoch'::TIMESTAMP_MS"
    )
    row = (time, 2**128 - 1, "01", {"a": [1.5, None]}, [1], datetime.datetime(1970, 1, 1))
    assert con.execute(sql, [time]).fetchone() == row
    table = con.execute(sql, [time]).to_arrow()
    assert table.schema.types[:3] == [pa.string(), pa.decimal256(39, 0), pa.string()]
    assert table.schema.types[4:] == [pa.list_(pa.int32(), 1), pa.timestamp("ms")]
    assert con.execute('SELECT #4::VARIANT FROM "table"').fetchall() == [(row[3],)]


def test_numbers_in_variants_are_ordered_by_value(con):
    numbers = [
        "'-inf'::DOUBLE",
        "-(2 ** 60)::BIGINT - 1",
        "-(2 ** 60)",
        "0.1::FLOAT",
        "0.25",
        "1::UTINYINT",
        "1.5::DOUBLE",
    ]
    numbers += ["9007199254740992", "9007199254740993", "~0::UHUGEINT", "1e300", "'nan'::DOUBLE"]
    rows = ", ".join(f"({place}, ({number})::VARIANT)" for place, number in enumerate(numbers))
    ranks = con.execute(
        f"SELECT rank() OVER (ORDER BY v) - 1 FROM (VALUES {rows}) t(i, v) ORDER BY i"
    ).fetchall()
    assert [rank for (rank,) in ranks] == list(range(len(numbers)))
    assert con.execute("SELECT 0.1::DOUBLE::VARIANT = 0.10, [1::VARIANT] = [1.0::VARIANT]").fetchone() == (
        True,
        True,
    )


@pytest.mark.parametrize("shredding", [None, "DOUBLE", "BIGINT[]", "STRUCT(id INTEGER, tags VARCHAR[])"])
def test_variants_in_parquet(con, duck, tmp_path, shredding):
    options = f"(SHREDDING {{v: '{shredding}'}})" if shredding else ""
    expected = duck.execute(f"SELECT i, v FROM ({DOCUMENTS}) ORDER BY i").fetchall()
    for writer, name in [(con, "ours"), (duck, "theirs")]:
        path = tmp_path / f"{name}.parquet"
        writer.execute(f"COPY ({DOCUMENTS}) TO '{path}' {options}")
        for reader in (con, duck):
            assert reader.execute(f"SELECT i, v FROM '{path}' ORDER BY i").fetchall() == expected
        assert con.execute(f"SELECT sum(v.id::BIGINT) FROM '{path}' WHERE i % 10 = 0").fetchone() == (448500,)
    leaves = [column.path for column in pq.ParquetFile(tmp_path / "ours.parquet").schema]
    assert any("typed_value" in leaf for leaf in leaves) == bool(shredding)
    con.execute(f"COPY (SELECT [v] AS l, {{'v': v}} AS s FROM ({DOCUMENTS})) TO '{path}'")
    assert con.execute(f"SELECT l[1], s.v FROM '{path}'").fetchall() == [(v, v) for _, v in expected]


def test_a_malformed_variant_is_an_error(con):
    whole = con.execute(f"SELECT v FROM ({DOCUMENTS}) WHERE v IS NOT NULL LIMIT 9").to_arrow()
    rng, failures = random.Random(0), 0
    for _ in range(1500):
        row = whole["v"][rng.randrange(9)].as_py()
        part = rng.choice(["metadata", "value"])
        damaged = bytearray(row[part])
        damaged[rng.randrange(min(len(damaged), 40))] = rng.randrange(256)
        con.register("t", pa.Table.from_pylist([{"v": row | {part: bytes(damaged)}}], whole.schema))
        failures += (
            outcome(con, "SELECT v::VARIANT::VARCHAR, v::VARIANT::JSON, hash(v::VARIANT) FROM t")
            == "an error"
        )
    assert 200 < failures < 1400


@pytest.mark.parametrize("size", [3, 64, 200])
def test_distances(con, size):
    points = np.random.default_rng(size).random((500, size), np.float32)
    con.register("points", pa.table({"p": pa.FixedSizeListArray.from_arrays(points.ravel(), size)}))
    con.execute(f"CREATE TABLE t AS SELECT p::FLOAT[{size}] AS p FROM points")
    sql = (
        f"SELECT array_distance(p, q), array_cosine_similarity(p, q) FROM t, (SELECT $1::FLOAT[{size}] AS q)"
    )
    norms = np.linalg.norm(points, axis=1)
    expected = [np.linalg.norm(points - points[7], axis=1), points @ points[7] / norms / norms[7]]
    np.testing.assert_allclose(np.array(con.execute(sql, [points[7]]).fetchall()).T, expected, rtol=1e-5)
