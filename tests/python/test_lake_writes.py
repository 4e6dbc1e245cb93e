"""Writes to Delta and Iceberg tables in folders. tests/tools has other programs read them."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import thresher as th
from tests.lake_histories import HISTORIES, KINDS, condition, history, texts

FORMATS = ["delta", "iceberg"]


def attach(con, folder, format):
    con.execute(f"ATTACH '{folder}' AS lake (TYPE {format})")


def data_files(folder):
    return sorted(path for path in folder.rglob("thresher-*") if path.suffix != ".avro")


@pytest.fixture(params=FORMATS)
def format(request):
    return request.param


@pytest.fixture
def lake(con, tmp_path, format):
    """A connection with the table `lake.t` of the numbers below 10, partitioned by their parity."""
    attach(con, tmp_path, format)
    con.execute("CREATE TABLE lake.t PARTITIONED BY (part) AS SELECT i, i % 2 AS part FROM range(10) r(i)")
    return con


def numbers(con):
    return [i for (i,) in con.sql("SELECT i FROM lake.t ORDER BY i").fetchall()]


@pytest.mark.parametrize(("kind", "seed"), HISTORIES)
def test_random_histories(con, tmp_path, kind, seed):
    format = KINDS[kind][0]
    attach(con, tmp_path, format)
    if seed % 3 == 2:
        con.execute("SET debug_cluster_nodes = 2; SET debug_task_rows = 20")
    version = "version" if format == "delta" else "snapshot_id"
    order = "version" if format == "delta" else "sequence_number"
    earlier = {}
    for chance in history(con, "lake.t", kind, seed):
        for where in (
            "true",
            condition(chance),
            "id = 17",
            "\"at\" < '1970-01-01 00:00:00+00'",
            "price = 0.75",
        ):
            assert texts(con, "lake.t", where) == texts(con, "model", where)
        latest = con.sql(f"SELECT max_by({version}, {order}) FROM {format}_snapshots('lake.t')").item()
        earlier.setdefault(latest, texts(con, "model"))
    for number, expected in earlier.items():
        assert texts(con, f"lake.t AT (VERSION => {number})") == expected


def test_every_type_comes_back(con, tmp_path, format):
    values = """-1::TINYINT AS a, 255::UTINYINT AS b, 18446744073709551615::UBIGINT AS c, 5::HUGEINT AS d,
        1.5::FLOAT AS e, '\\x00\\xFF'::BLOB AS f, TIMESTAMP '2024-01-01 01:02:03.000004' AS g,
        'b'::ENUM('a', 'b') AS h, '00000000-0000-4000-8000-0000000000ff'::UUID AS i, [[{'x': 1.25}]] AS j,
        {'a': [1, 2]}::VARIANT AS "k l" """
    properties = ", TABLE_PROPERTIES {'format-version': 3}" if format == "iceberg" else ""
    con.execute(f"COPY (SELECT {values}) TO '{tmp_path}' (FORMAT {format}, PARTITION_BY (g, i){properties})")
    assert texts(con, f"(SELECT COLUMNS(*)::VARCHAR FROM '{tmp_path}')") == texts(
        con, f"(SELECT COLUMNS(*)::VARCHAR FROM (SELECT {values}))"
    )
    with pytest.raises(th.NotSupportedError, match=r'cannot hold INTERVAL, which the column "span" has'):
        con.execute(f"COPY (SELECT INTERVAL 1 DAY AS span) TO '{tmp_path}/u' (FORMAT {format})")


def test_frames_and_paths(con, tmp_path, format):
    path = tmp_path / "orders"
    write = lambda sql, **options: getattr(con.sql(sql), f"write_{format}")(path, **options)  # noqa: E731
    assert write("SELECT 1 AS a, 'x' AS b", partition_by="b", table_properties={"owner": "sales"}) == 1
    with pytest.raises(th.CatalogError, match="APPEND adds to its rows"):
        write("SELECT 2 AS a, 'x' AS b")
    assert write("SELECT 2 AS a", mode="ignore") == 0
    assert write("SELECT 'y' AS b, 2 AS a", mode="append") == 1
    with pytest.raises(th.BinderError, match="PARTITION_BY differs"):
        write("SELECT 'y' AS b, 2 AS a", mode="append", partition_by="a")
    assert con.execute(f"UPDATE '{path}' SET a = orders.a * 10 WHERE b = 'y' RETURNING a").fetchall() == [
        (20,)
    ]
    assert con.execute(f"INSERT INTO '{path}' (a) VALUES (3) RETURNING *").fetchall() == [(3, None)]
    assert con.execute(f"DELETE FROM '{path}' WHERE a = 1 RETURNING b").fetchall() == [("x",)]
    assert sorted(getattr(con, f"read_{format}")(path).fetchall()) == [(3, None), (20, "y")]
    assert write("SELECT 7 AS a, 'z' AS b", mode="overwrite") == 1
    con.execute(f"ATTACH '{path}' AS one (TYPE {format}, READ_ONLY)")
    assert con.sql("FROM one").fetchall() == [(7, "z")]
    with pytest.raises(th.TransactionError, match="read-only"):
        con.execute("DELETE FROM one")


@pytest.mark.parametrize("name", ['lake."Trips 1.0"', '"lake".main."Trips 1.0"'])
def test_a_function_takes_a_name_with_quotes(lake, name):
    lake.execute(f"CREATE TABLE {name} AS FROM lake.t")
    assert lake.sql(f"SELECT count(*) FROM lake_scan('{name}')").item() == 10


@pytest.mark.parametrize("nodes", [0, 2])
@pytest.mark.parametrize("way", ["", ", APPEND", ", OVERWRITE", ", OVERWRITE_PARTITIONS"])
def test_plain_files_are_not_written_over_a_table(lake, tmp_path, format, way, nodes):
    (folder,) = tmp_path.rglob("t")
    lake.execute(f"SET debug_cluster_nodes = {nodes}")
    with pytest.raises(th.FileError, match=f"FORMAT {format} writes to the table"):
        lake.execute(
            f"COPY (SELECT 1 AS i, 1 AS part) TO '{folder}' (FORMAT parquet, PARTITION_BY part{way})"
        )
    assert numbers(lake) == list(range(10))


@pytest.mark.parametrize("nodes", [0, 2])
@pytest.mark.parametrize("end", ["", "/"])
def test_plain_files_are_not_written_over_a_part_of_a_table(lake, tmp_path, format, end, nodes):
    lake.execute(f"SET debug_cluster_nodes = {nodes}")
    (partition,) = tmp_path.rglob("part=1")
    for folder in (partition, partition.parent):
        with pytest.raises(th.FileError, match=f"FORMAT {format} writes to the table"):
            lake.execute(
                f"COPY (SELECT 1 AS i, 1 AS k) TO '{folder}{end}' (FORMAT parquet, PARTITION_BY k, OVERWRITE)"
            )
    assert numbers(lake) == list(range(10))


def test_schemas_and_names(lake):
    lake.execute("CREATE SCHEMA lake.sales; USE lake.sales; CREATE TABLE orders AS FROM lake.main.t")
    assert lake.sql("SHOW TABLES").fetchall() == [("orders",)]
    assert lake.sql("FROM lake_tables('lake')").fetchall() == [("main", "t"), ("sales", "orders")]
    assert lake.sql("SELECT count(lake.sales.orders.i) FROM sales.orders").item() == 10
    for sql, message in [
        ("FROM missing", "no lake table"),
        ('CREATE TABLE ".." (a INTEGER)', "cannot be the name of a folder"),
        ("CREATE TABLE orders (a INTEGER)", "already exists"),
        ("CREATE TABLE u (a INTEGER PRIMARY KEY)", "constraints in a lake table"),
        ("CREATE VIEW lake.main.v AS SELECT 1", "only schemas and lake tables"),
        ("ALTER TABLE orders DROP COLUMN i", "other than by ADD COLUMN"),
        ("CREATE TABLE memory.u (a INTEGER) PARTITIONED BY (a)", "not in an attached lake"),
        ("BEGIN; DELETE FROM orders", "cannot be part of a transaction"),
    ]:
        with pytest.raises(th.Error, match=message):
            lake.execute(sql)


def test_a_failed_write_leaves_nothing(con, tmp_path, format):
    attach(con, tmp_path, format)
    con.execute("CREATE TABLE lake.t (i BIGINT NOT NULL, part BIGINT) PARTITIONED BY (part)")
    with pytest.raises(th.InvalidInputError, match='NOT NULL is violated: the column "i"'):
        con.execute("INSERT INTO lake.t SELECT nullif(i, 5), 1 FROM range(9) r(i)")
    with pytest.raises(th.ConversionError):
        con.execute("INSERT INTO lake.t VALUES (1, 1), (2, 2) RETURNING ('x' || i)::INTEGER")
    con.execute("EXPLAIN INSERT INTO lake.t VALUES (1, 1); EXPLAIN CREATE TABLE lake.u AS SELECT 1")
    assert (numbers(con), data_files(tmp_path)) == ([], [])
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "mine.csv").write_text("a\n1\n")
    with pytest.raises(th.FileError, match=r"has other files, such as .*mine\.csv"):
        con.execute("CREATE TABLE lake.full (a INTEGER)")


def test_delta_refuses_what_it_would_lose_or_break(con, tmp_path):
    con.execute(f"COPY (SELECT 1 AS a, 'x' AS b, [1] AS c) TO '{tmp_path}' (FORMAT delta, PARTITION_BY b)")
    with pytest.raises(th.InvalidInputError, match="empty text in a partition column"):
        con.execute(f"INSERT INTO '{tmp_path}' VALUES (2, '', [])")
    first = tmp_path / "_delta_log" / f"{0:020}.json"
    original = first.read_text()
    listed = '"minWriterVersion":7,"writerFeatures":["rowTracking"]'
    for old, new, sql, message in [
        ('"minWriterVersion":2', listed, "DELETE FROM {}", "feature rowTracking"),
        (
            '"configuration":{',
            '"configuration":{"delta.appendOnly":"true"',
            "DELETE FROM {}",
            "only new rows",
        ),
        (
            '"configuration":{',
            '"configuration":{"delta.constraints.c":"a>0"',
            "UPDATE {} SET a = 0",
            "checkC",
        ),
        (r"containsNull\":true", r"containsNull\":false", "UPDATE {} SET c = [NULL]", "NOT NULL is violated"),
    ]:
        first.write_text(original.replace(old, new))
        with pytest.raises(th.Error, match=message):
            con.execute(sql.format(f"'{tmp_path}'"))
    assert len(data_files(tmp_path)) == 1


def test_files_have_about_their_target_size_and_are_compacted(con, tmp_path, format):
    attach(con, tmp_path, format)
    name = "delta.targetFileSize" if format == "delta" else "write.target-file-size-bytes"
    con.execute(
        f"CREATE TABLE lake.big WITH ('{name}' = '4000000') AS SELECT hash(i) // 2 FROM range(1500000) r(i)"
    )
    sizes = sorted(path.stat().st_size for path in data_files(tmp_path))
    assert len(sizes) > 2 and sizes[-1] < 6_000_000
    con.execute("CREATE TABLE lake.t (i BIGINT)")
    for i in range(5):
        con.execute("INSERT INTO lake.t VALUES (?)", [i])
    assert "(5 files)" in con.sql("FROM lake.t").explain()
    con.execute("OPTIMIZE lake.t")
    assert "(1 file)" in con.sql("FROM lake.t").explain()
    assert con.sql("FROM lake.t").fetchall() == [(i,) for i in range(5)]


def test_the_filter_of_a_join_spares_files(con, tmp_path, format):
    attach(con, tmp_path, format)
    options = "PARTITIONED BY (part) WITH ('delta.enableDeletionVectors' = 'true', 'format-version' = '3')"
    con.execute(f"CREATE TABLE lake.t {options} AS SELECT i, i // 10 AS part FROM range(3000) r(i)")
    con.execute(
        "DELETE FROM lake.t WHERE i % 10 = 3; CREATE TABLE wanted AS SELECT 7 AS n UNION ALL SELECT 8"
    )
    assert numbers(con) == [i for i in range(3000) if i % 10 != 3]
    for path in tmp_path.rglob("part=*/*.parquet"):
        if path.parent.name not in ("part=0", "part=7", "part=8"):
            path.unlink()
    assert con.sql("SELECT count(i) FROM lake.t JOIN wanted ON part = n").item() == 18
    assert con.sql("SELECT sum(i) FROM lake.t JOIN wanted ON i = n").item() == 15


def test_a_large_table_with_deleted_rows_is_sampled_for_a_join(con, tmp_path, format):
    attach(con, tmp_path, format)
    rows = "SELECT i, 'key ' || i % 5000 AS k FROM range(300000) r(i)"
    con.execute(f"CREATE TABLE lake.t WITH ('delta.enableDeletionVectors' = 'true') AS {rows}")
    con.execute("DELETE FROM lake.t WHERE i % 10 = 3")
    joined = "lake.t JOIN (SELECT 'key ' || i AS k FROM range(10) r(i)) USING (k)"
    assert con.sql(f"SELECT count(*) FROM {joined}").item() == 540


def run_meanwhile(con, folder, format, rival):
    """Registers `pause`, at whose first call another connection runs the statement."""
    waiting = [rival]

    @th.udf(return_type=int)
    def pause(values):
        with th.connect() as other:
            attach(other, folder, format)
            while waiting:
                other.execute(waiting.pop())
        return values

    con.register_function(pause)


@pytest.mark.parametrize(
    ("ours", "rival", "expected"),
    [
        ("INSERT INTO lake.t SELECT pause(10), 0", "DELETE FROM lake.t WHERE i > 1", [0, 1, 10]),
        ("DELETE FROM lake.t WHERE part = 0 AND pause(i) > 0", "DELETE FROM lake.t WHERE part = 1", [0]),
        (
            "DELETE FROM lake.t WHERE part = 0 AND pause(i) > 0",
            "INSERT INTO lake.t VALUES (12, 0)",
            "rows among",
        ),
        ("UPDATE lake.t SET i = pause(i) + 1", "DELETE FROM lake.t WHERE i = 3", "rows among"),
        (
            "INSERT INTO lake.t SELECT pause(max(i)) + 1, 0 FROM lake.t",
            "INSERT INTO lake.t VALUES (10, 0)",
            "rows",
        ),
        ("INSERT OVERWRITE lake.t SELECT pause(1), 1", "INSERT INTO lake.t VALUES (12, 0)", "rows among"),
        ("INSERT INTO lake.t SELECT pause(10), 0", "ALTER TABLE lake.t ADD COLUMN c DATE", "its definition"),
        ("CREATE TABLE lake.u AS SELECT pause(1) AS a", "CREATE TABLE lake.u (a BIGINT)", "created it"),
    ],
)
def test_a_rival_commit(lake, tmp_path, format, ours, rival, expected):
    run_meanwhile(lake, tmp_path, format, rival)
    if isinstance(expected, list):
        lake.execute(ours)
        assert numbers(lake) == expected
        return
    with pytest.raises(th.TransactionError, match=f"Nothing was written.*{expected}"):
        lake.execute(ours)
    with th.connect() as alone:
        attach(alone, tmp_path / "alone", format)
        alone.execute(
            "CREATE TABLE lake.t PARTITIONED BY (part) AS SELECT i, i % 2 AS part FROM range(10) r(i)"
        )
        alone.execute(rival)
        assert numbers(lake) == numbers(alone)
    assert len(data_files(tmp_path)) == 2 * len(data_files(tmp_path / "alone"))


def test_racing_writers_lose_and_double_nothing(lake, tmp_path, format):
    def work(number):
        with th.connect(threads=1) as con:
            attach(con, tmp_path, format)
            updates = 0
            for step in range(10):
                con.execute("INSERT INTO lake.t VALUES (?, 2)", [1000 * number + step])
                try:
                    con.execute("UPDATE lake.t SET i = i - 1 WHERE part = 0 AND i <= 0")
                    updates += 1
                except th.TransactionError:
                    pass
            return updates

    with ThreadPoolExecutor(3) as pool:
        updates = sum(pool.map(work, [1, 2, 3]))
    added = [1000 * number + step for number in (1, 2, 3) for step in range(10)]
    assert numbers(lake) == [-updates, *range(1, 10), *added]


@pytest.mark.parametrize("call", ["linkat", "rename", "link", "fsync"])
def test_a_writer_that_is_killed_at_each_step(con, tmp_path, format, call):
    """Each statement adds a row and raises all others by one, so a mix of two versions would show."""
    attach(con, tmp_path, format)
    properties = "'delta.checkpointInterval' = '1', 'delta.enableDeletionVectors' = 'true'"
    con.execute(f"CREATE TABLE lake.t WITH ({properties}) AS SELECT i FROM range(-1, 1) r(i)")
    sql = f"""SET threads = 1; MERGE INTO '{tmp_path}/t' t USING (SELECT -2 AS i) s ON t.i = s.i
        WHEN NOT MATCHED THEN INSERT VALUES (0)
        WHEN NOT MATCHED BY SOURCE AND i >= 0 THEN UPDATE SET i = i + 1"""
    for step in range(1, 100):
        before = numbers(con)
        killing = [
            "strace",
            "-fqq",
            "-o/dev/null",
            f"-etrace={call}",
            f"-einject={call}:signal=KILL:when={step}",
        ]
        status = subprocess.run(
            [*killing, Path(sys.executable).with_name("thresher"), "-c", sql], capture_output=True
        )
        after = [*before, len(before) - 1]
        assert numbers(con) in ([after] if status.returncode == 0 else [before, after]), status.stderr
        if status.returncode == 0:
            break
    assert 1 < step < 99


def test_a_checkpoint_has_all_that_the_commits_had(con, tmp_path):
    properties = "{'delta.checkpointInterval': 2, 'delta.enableDeletionVectors': true}"
    con.execute(f"COPY (FROM range(9) r(i)) TO '{tmp_path}' (FORMAT delta, TABLE_PROPERTIES {properties})")
    log = tmp_path / "_delta_log"
    (log / f"{1:020}.json").write_text(json.dumps({"txn": {"appId": "stream", "version": 7}}))
    con.execute(f"DELETE FROM '{tmp_path}' WHERE i > 2")
    for commit in log.glob("*.json"):
        commit.unlink()
    assert con.sql(f"FROM '{tmp_path}'").fetchall() == [(0,), (1,), (2,)]
    (checkpoint,) = log.glob("*.parquet")
    actions = con.sql(f"SELECT max(txn.version), count(add), count(remove) FROM '{checkpoint}'")
    assert actions.fetchall() == [(7, 1, 1)]
