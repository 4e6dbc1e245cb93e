"""What SQL scripts cannot reach of the statements on tables: files, other sessions, and Python's ways in."""

from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import thresher as th

VALUES = {
    "BOOLEAN": "true",
    "HUGEINT": "99999999999999999999999999999999999999",
    "UBIGINT": "18446744073709551615",
    "FLOAT": "0.1",
    "DOUBLE": "'-inf'",
    "DECIMAL(38, 10)": "'1234567890123456789012345678.0123456789'",
    "DECIMAL(60, 2)": "'1.25'",
    "DATE": "'0044-03-15 (BC)'",
    "TIME": "'24:00:00'",
    "TIME_NS": "'01:02:03.123456789'",
    "TIMESTAMP": "'infinity'",
    "TIMESTAMP_NS": "'2024-01-31 01:02:03.123456789'",
    "TIMESTAMPTZ": "'2024-01-31 01:02:03.5+05:30'",
    "INTERVAL": "'-1 month 2 days 0.000003 seconds'",
    "DURATION_MS": "'1 second'",
    "VARCHAR": "''",
    "TEXT": "e' NA,\"\\r\\n#é '",
    "BLOB": "'\\x00\\xFF,'",
    "UUID": "'019482e4-1441-7aad-8127-eec99573b0a0'",
    "JSON": "'{\"a\":  [1.50, null]}'",
    "ENUM('b', 'it''s', '')": "''",
    "VARCHAR[]": "['NULL', NULL, '', ' a, [b] ', '''']",
    'STRUCT("a b" INT, c DATE[])': "{'a b': NULL, c: []}",
    "MAP(VARCHAR, INT)": "MAP {'a=b': 1, '': NULL}",
    "UNION(n INT, s VARCHAR)": "1",
}
SHOP = """
    CREATE SCHEMA "odd ""schema";
    CREATE SEQUENCE ids START 10;
    CREATE TYPE mood AS ENUM ('sad', 'ok');
    CREATE MACRO twice(x, times := 2) AS x * times;
    CREATE TABLE z_shops (id INT PRIMARY KEY DEFAULT nextval('ids'), "select" TEXT UNIQUE,
        m mood, g AS (id + 1));
    CREATE TABLE a_sales (shop INT NOT NULL REFERENCES z_shops, n INT CHECK (n > 0));
    CREATE TABLE "odd ""schema"."../it's; DROP" AS SELECT 1 AS "a,b";
    CREATE INDEX by_n ON a_sales (n);
    CREATE VIEW z_view AS SELECT twice(n) AS n FROM a_sales;
    CREATE VIEW a_view AS FROM z_view;
    COMMENT ON TABLE a_sales IS 'it''s';
    INSERT INTO z_shops ("select", m) VALUES ('', 'ok'), (NULL, NULL);
    INSERT INTO a_sales VALUES (11, 4)"""


def rows(con, sql):
    return con.execute(sql).fetchall()


@pytest.mark.parametrize(
    "options", ["", "(FORMAT parquet)", "(FORMAT json)", "(DELIMITER '|', HEADER false)"]
)
def test_an_export_keeps_every_type(con, tmp_path, options):
    for number, (sql_type, value) in enumerate(VALUES.items()):
        con.execute(f"CREATE TABLE t{number} (x {sql_type}); CREATE TABLE empty{number} (x {sql_type})")
        con.execute(f"INSERT INTO t{number} VALUES (NULL), ({value}), (NULL)")
    con.execute(f"EXPORT DATABASE '{tmp_path}' {options}; ATTACH ':memory:' AS back; USE back")
    con.execute(f"IMPORT DATABASE '{tmp_path}'")
    for number, sql_type in enumerate(VALUES):
        assert rows(con, f"FROM empty{number}") == []
        text = f"SELECT typeof(x), x::VARCHAR, hash(x) FROM {{}}.t{number}"
        assert rows(con, text.format("back")) == rows(con, text.format("memory")), sql_type


@pytest.mark.parametrize("options", ["", "(FORMAT parquet)"])
@pytest.mark.parametrize("way", ["ours", "from DuckDB", "to DuckDB"])
def test_an_export_keeps_the_definitions(con, tmp_path, way, options):
    source = duckdb.connect() if way == "from DuckDB" else con
    target = duckdb.connect() if way == "to DuckDB" else th.connect()
    source.execute(SHOP)
    source.execute(f"EXPORT DATABASE '{tmp_path / 'first'}' {options}")
    (tmp_path / "first").rename(tmp_path / "moved")
    target.execute(f"IMPORT DATABASE '{tmp_path / 'moved'}'")
    assert [path.name for path in tmp_path.iterdir()] == ["moved"]
    assert rows(target, "FROM a_view") == [(8,)]
    assert rows(target, 'FROM "odd ""schema"."../it\'s; DROP"') == [(1,)]
    assert rows(target, "INSERT INTO z_shops DEFAULT VALUES RETURNING id") == [(12,)]
    assert rows(target, "FROM z_shops ORDER BY id LIMIT 2") == [(10, "", "ok", 11), (11, None, None, 12)]
    for sql in ["VALUES (99, 1)", "VALUES (10, 0)", "VALUES (NULL, 1)"]:
        with pytest.raises((th.ConstraintError, duckdb.ConstraintException)):
            target.execute(f"INSERT INTO a_sales {sql}")
    if way != "from DuckDB":
        assert rows(target, "SELECT comment FROM duckdb_tables() WHERE table_name = 'a_sales'") == [("it's",)]


def test_an_export_closes_a_cycle_of_foreign_keys_last(con, tmp_path):
    con.execute("""
        CREATE TABLE a (id INT PRIMARY KEY, b INT); CREATE TABLE b (id INT PRIMARY KEY, a INT REFERENCES a);
        INSERT INTO a VALUES (1, 2); INSERT INTO b VALUES (2, 1);
        ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b""")
    con.execute(
        f"EXPORT DATABASE '{tmp_path}'; ATTACH ':memory:' AS back; USE back; IMPORT DATABASE '{tmp_path}'"
    )
    for table in "ab":
        with pytest.raises(th.ConstraintError, match="still referenced"):
            con.execute(f"DELETE FROM {table}")


def test_a_failed_export_or_import_leaves_nothing(con, tmp_path):
    con.execute(f"CREATE TABLE a AS SELECT 1 AS x; CREATE TABLE b AS FROM a; EXPORT DATABASE '{tmp_path}'")
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    con.execute("INSERT INTO a VALUES (2)")
    con.sql("SELECT 1 AS x").filter("x > 0").create_view("frame")
    with pytest.raises(th.InvalidInputError, match='"frame" cannot be exported'):
        con.execute(f"EXPORT DATABASE '{tmp_path}'")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before

    (tmp_path / "b.csv").write_text("x\nnot a number\n")
    other = th.connect()
    with pytest.raises(th.Error, match=r"(?s)load\.sql.*b\.csv"):
        other.execute(f"IMPORT DATABASE '{tmp_path}'")
    assert rows(other, "SHOW ALL TABLES") == []


@pytest.mark.parametrize(
    ("name", "text", "rest"),
    [
        ("a.csv", "code,day\n007,2024-01-31\n", "FROM '{}'"),
        ("a.csv", "007,2024-01-31\n", "FROM '{}'"),
        (
            "a.txt",
            "x|y\n31.01.2024|007\n",
            "(day, code) FROM '{}' (DELIMITER '|', HEADER, DATEFORMAT '%d.%m.%Y')",
        ),
        ("a.txt", "a;b\n007;2024-01-31\n", "FROM '{}' WITH CSV HEADER DELIMITER AS ';'"),
        ("a.jsonl", '{"day": "2024-01-31", "code": "007"}\n', "FROM '{}'"),
        ("a", '[{"day": "2024-01-31", "code": "007", "more": 1}]', "FROM '{}' (FORMAT json, ARRAY true)"),
    ],
)
def test_copy_from_reads_the_types_of_the_table(con, tmp_path, name, text, rest):
    (tmp_path / name).write_text(text)
    con.execute("CREATE TABLE t (code VARCHAR PRIMARY KEY, year AS (year(day)), day DATE)")
    copy = f"COPY t {rest.format(tmp_path / name)}"
    assert rows(con, copy) == [(1,)]
    assert rows(con, "SELECT code, year FROM t") == [("007", 2024)]
    with pytest.raises(th.ConstraintError, match="code: 007"):
        con.execute(copy)


@pytest.mark.parametrize(
    ("first", "second", "conflict"),
    [
        ("INSERT INTO p VALUES (5)", "INSERT INTO p VALUES (5)", 'Duplicate key "k: 5"'),
        ("INSERT INTO p VALUES (5)", "UPDATE p SET k = 5 WHERE k = 2", 'Duplicate key "k: 5"'),
        ("INSERT INTO c VALUES (2)", "DELETE FROM p WHERE k = 2", '"k: 2" does not exist'),
        (
            "CREATE TABLE d (k INT REFERENCES p); INSERT INTO d VALUES (2)",
            "DELETE FROM p WHERE k = 2",
            '"k: 2"',
        ),
        ("CREATE TABLE d (k INT REFERENCES p)", "DROP TABLE c; DROP TABLE p", "the table"),
        ("INSERT INTO c VALUES (1)", "ALTER TABLE c ADD x INT", 'the table "c"'),
        ("INSERT INTO c VALUES (1)", "CREATE UNIQUE INDEX i ON c (k)", 'the table "c"'),
        ("INSERT INTO p VALUES (5)", "INSERT INTO p VALUES (6)", None),
        ("INSERT INTO c VALUES (1)", "DELETE FROM p WHERE k = 2", None),
        ("INSERT INTO p SELECT nextval('s')", "INSERT INTO p SELECT nextval('s')", None),
        ("SELECT nextval('s')", "DROP SEQUENCE s", None),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_second_commit_checks_the_first(con, first, second, conflict, order):
    con.execute("CREATE TABLE p (k INT PRIMARY KEY); CREATE TABLE c (k INT REFERENCES p)")
    con.execute("INSERT INTO p VALUES (1), (2); CREATE SEQUENCE s START 10")
    sessions = [con.session(), con.session()]
    for session, sql in zip(sessions, [first, second][::order], strict=True):
        session.execute(f"BEGIN; {sql}")
    sessions[0].execute("COMMIT")
    if conflict is None:
        sessions[1].execute("COMMIT")
    else:
        with pytest.raises(th.TransactionError, match=conflict):
            sessions[1].execute("COMMIT")


def test_threads_that_race_for_keys(con):
    con.execute(
        "CREATE SEQUENCE s; CREATE TABLE t (k INT PRIMARY KEY, id INT UNIQUE DEFAULT nextval('s'), n INT)"
    )

    def insert_all(_):
        session, wins = con.session(), 0
        for key in range(200):
            wins += len(
                session.execute(f"INSERT OR IGNORE INTO t (k, n) VALUES ({key}, 0) RETURNING k").fetchall()
            )
            session.execute(f"INSERT INTO t (k) VALUES ({key}) ON CONFLICT (k) DO UPDATE SET n = n + 1")
        return wins

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(insert_all, range(4))) == 200
    assert rows(con, "SELECT count(*), count(DISTINCT id), min(n), max(n) FROM t") == [(200, 200, 4, 4)]


def test_returning_and_merge_take_parameters_and_frames(con):
    con.execute("CREATE TABLE t (k INT PRIMARY KEY, v TEXT)")
    inserted = con.sql("INSERT INTO t VALUES (?, ?) RETURNING v", params=[1, "a"])
    assert inserted.fetchall() == inserted.fetchall() == [("a",)]
    con.executemany("INSERT OR REPLACE INTO t VALUES (?, ?)", [(1, "b"), (2, "c")])
    news = con.sql("SELECT 2 AS k, 'd' AS v")  # noqa: F841
    con.execute("MERGE INTO t USING news USING (k) WHEN MATCHED THEN UPDATE")
    assert rows(con, "FROM t ORDER BY k") == [(1, "b"), (2, "d")]
