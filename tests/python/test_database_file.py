"""Database files as a user meets them: opening, sharing between connections, refusals and space."""

import ctypes
import hashlib
import struct
import subprocess
import sys
import threading
from pathlib import Path

import pyarrow as pa
import pytest

import thresher
from thresher import errors

ROWS = "SELECT i AS id, md5(i::VARCHAR) AS text, i % 7 AS kind FROM range({}) r(i)"
DIGEST = "SELECT count(*), sum(hash(t)) FROM t"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shop.thresher"


def other_process(path, **options):
    """Other arguments give a database of its own, which shares only the file and its locks."""
    return thresher.connect(path, threads=3, **options)


def one(connection, sql):
    return connection.execute(sql).fetchone()


def allocated(path):
    return path.stat().st_blocks * 512


def test_every_kind_of_object_outlives_the_connection(path):
    with thresher.connect(path) as con:
        con.execute("""
            CREATE SCHEMA sales;
            CREATE TYPE mood AS ENUM ('sad', 'ok');
            CREATE TABLE sales.t (id INTEGER NOT NULL, m mood DEFAULT 'ok');
            INSERT INTO sales.t (id) VALUES (1), (2);
            CREATE MACRO twice(x) AS 2 * x;
            CREATE VIEW v AS SELECT twice(id), m FROM sales.t;
            CREATE TEMP TABLE gone AS SELECT 1;
            BEGIN;
            DELETE FROM sales.t;
        """)
    with thresher.connect(path) as con:
        con.execute("INSERT INTO shop.sales.t (id) VALUES (3)")
        assert con.execute("FROM v").fetchall() == [(2, "ok"), (4, "ok"), (6, "ok")]
        assert con.execute("SHOW TABLES").fetchall() == [("v",)]
        assert one(con, "SELECT 'sad'::mood < 'ok'::mood") == (True,)
    assert list(path.parent.iterdir()) == [path]


def test_a_view_of_the_hosts_data_is_refused(path):
    numbers = pa.table({"n": [1]})  # noqa: F841
    with thresher.connect(path) as con:
        with pytest.raises(errors.Error, match="v"):
            con.execute("CREATE VIEW v AS FROM numbers")
        con.execute("CREATE TEMP VIEW v AS FROM numbers; CREATE TABLE t AS FROM v")
    assert one(thresher.connect(path), "FROM t") == (1,)


def test_attach_and_read_only(path):
    con = thresher.connect()
    con.execute(f"ATTACH '{path}'; CREATE TABLE shop.t AS SELECT 1 AS n; DETACH shop")
    before = path.read_bytes()
    con.execute(f"ATTACH '{path}' AS other (READ_ONLY); CREATE TABLE copy AS FROM other.t")
    reader = thresher.connect(path, read_only=True)
    for connection, prefix in [(con, "other."), (reader, "")]:
        for sql in ["INSERT INTO {}t VALUES (2)", "DROP TABLE {}t", "CREATE VIEW {}v AS SELECT 1"]:
            with pytest.raises(errors.Error, match="read-only"):
                connection.execute(sql.format(prefix))
    reader.execute("CREATE TEMP TABLE scratch AS FROM t")
    assert path.read_bytes() == before
    with pytest.raises(errors.Error, match=r"missing\.thresher.*No such file"):
        thresher.connect(path.with_name("missing.thresher"), read_only=True)
    with pytest.raises(errors.Error, match="already exists"):
        con.execute(f"ATTACH '{path.with_name('new.thresher')}' AS other")
    with pytest.raises(errors.Error, match="enable_external_access"):
        thresher.connect(enable_external_access=False).execute(f"ATTACH '{path}'")
    assert list(path.parent.iterdir()) == [path]


def with_version(contents, version):
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.restype = ctypes.c_uint64
    blocks = []
    for block in (contents[:4096], contents[4096:8192]):
        (size,) = struct.unpack_from("<I", block, 16)
        checked = block[16:20] + struct.pack("<I", version) + block[24:size]
        blocks.append(
            block[:8]
            + struct.pack("<Q", checksum(checked, ctypes.c_size_t(len(checked))))
            + checked
            + block[size:]
        )
    return b"".join(blocks) + contents[8192:]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda contents: b"id,name\n1,a\n", "is not a Thresher database"),
        (lambda contents: bytes(20000), "is not a Thresher database"),
        (lambda contents: contents[:-4096], "is cut short"),
        (lambda contents: contents[:3000], "is cut short"),
        (lambda contents: contents[:30], "is cut short"),
        (lambda contents: with_version(contents, 2), "needs a newer version"),
        (lambda contents: b"THRESHER".ljust(8192, b"x") + contents[8192:], "neither copy of its root"),
    ],
)
def test_a_file_that_cannot_be_opened_is_not_touched(path, spoil, message):
    with thresher.connect(path) as con:
        con.execute(f"CREATE TABLE t AS {ROWS.format(5000)}")
    spoiled = spoil(path.read_bytes())
    path.write_bytes(spoiled)
    with pytest.raises(errors.Error, match=f"{path.name}' .*{message}|{message}.*{path.name}"):
        thresher.connect(path)
    assert path.read_bytes() == spoiled


def test_a_deleted_file_takes_no_more_writes(path):
    con = thresher.connect(path)
    con.execute("CREATE TABLE t AS SELECT 1")
    path.unlink()
    with pytest.raises(errors.Error, match="deleted or replaced"):
        con.execute("INSERT INTO t VALUES (2)")
    assert thresher.connect(path).execute("SHOW TABLES").fetchall() == []


def test_a_reader_keeps_its_snapshot_while_the_space_is_wanted(path):
    with thresher.connect(path) as con:
        con.execute(f"CREATE TABLE t AS {ROWS.format(400_000)}")
        expected = one(con, DIGEST)
    writer, reader = thresher.connect(path), other_process(path, read_only=True)
    streaming = other_process(path, read_only=True, memory_limit="40MB").execute("SELECT text FROM t")
    assert len(streaming.fetchmany(10)) == 10
    reader.execute("BEGIN; SHOW TABLES")
    for size in (300_000, 200_000, 10):
        writer.execute(f"CREATE OR REPLACE TABLE t AS {ROWS.format(size)}; CHECKPOINT")
    assert one(reader, DIGEST) == expected
    reader.execute("COMMIT")
    assert one(reader, "SELECT count(*) FROM t") == (10,)
    writer.execute(f"CREATE TABLE u AS {ROWS.format(300_000)}; DROP TABLE u; CHECKPOINT")
    assert streaming.fetchall()[-1] == (hashlib.md5(b"399999").hexdigest(),)
    writer.execute("CHECKPOINT")
    assert path.stat().st_size < 50_000


def test_a_second_writer_waits_and_then_says_why(path):
    first, second = thresher.connect(path), other_process(path)
    first.execute("CREATE TABLE t AS SELECT 0 AS n; BEGIN; UPDATE t SET n = n + 1")
    second.execute("SET write_lock_timeout = 0.05")
    with pytest.raises(errors.Error, match=r"another process .* 0\.05 s that write_lock_timeout allows"):
        second.execute("INSERT INTO t VALUES (7)")
    assert one(second, "FROM t") == (0,)
    second.execute("RESET write_lock_timeout")
    threading.Timer(0.1, first.commit).start()
    second.execute("BEGIN; UPDATE t SET n = n + 10; COMMIT")
    assert first.execute("FROM t").fetchall() == [(11,)]


@pytest.mark.parametrize(
    ("theirs", "ours", "rows"),
    [
        ("INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)", [1, 2, 3]),
        ("INSERT INTO t VALUES (2); CHECKPOINT", "INSERT INTO t VALUES (3)", [1, 2, 3]),
        ("INSERT INTO t VALUES (2)", "DELETE FROM t", [2]),
        ("CREATE TABLE u AS SELECT 1", "UPDATE t SET n = 5", [5]),
        ("UPDATE t SET n = 2", "UPDATE t SET n = 3", None),
        ("CREATE OR REPLACE TABLE t AS SELECT 1 AS n", "INSERT INTO t VALUES (3)", None),
        ("DROP TABLE t", "INSERT INTO t VALUES (3)", None),
    ],
)
def test_conflicts_with_another_process(path, theirs, ours, rows):
    first, second = thresher.connect(path), other_process(path)
    first.execute("CREATE TABLE t AS SELECT 1 AS n; BEGIN; FROM t")
    second.execute(theirs)
    first.execute(ours)
    if rows is None:
        with pytest.raises(errors.Error, match=r'conflict.*"t"'):
            first.commit()
    else:
        first.commit()
        assert [n for (n,) in second.execute("FROM t").fetchall()] == rows


def test_connections_of_one_process_write_at_once(path):
    first, second = thresher.connect(path), thresher.connect(str(path))
    first.execute("SET write_lock_timeout = 0; CREATE TABLE t (n INTEGER); BEGIN; INSERT INTO t VALUES (1)")
    second.execute("INSERT INTO t VALUES (2)")
    first.commit()
    assert second.execute("FROM t").fetchall() == [(2,), (1,)]


def test_a_forked_process_must_connect_again(path):
    script = f"""
import os, thresher
con = thresher.connect({str(path)!r})
con.execute("CREATE TABLE t (n INTEGER)")
if os.fork() == 0:
    try:
        con.execute("INSERT INTO t VALUES (1)")
    except thresher.Error as error:
        print(error, flush=True)
    thresher.connect({str(path)!r}).execute("INSERT INTO t VALUES (2)")
    os._exit(0)
os.wait()
print(con.execute("FROM t").fetchall())
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60).stdout
    assert "forked" in lines
    assert lines.endswith("[(2,)]\n")


def test_space_returns_to_the_file_system(path):
    con = thresher.connect(path)
    con.execute(f"CREATE TABLE big AS {ROWS.format(500_000)}; CREATE TABLE t AS {ROWS.format(20_000)}")
    full, expected = path.stat().st_size, one(con, DIGEST)
    con.execute("DROP TABLE big")
    assert allocated(path) < full / 10
    con.execute("CHECKPOINT")
    assert path.stat().st_size < full / 10
    assert one(other_process(path), DIGEST) == one(con, DIGEST) == expected


def test_small_changes_write_little_and_reuse_their_space(path):
    con = thresher.connect(path)
    con.execute(f"CREATE TABLE t AS {ROWS.format(300_000)}")
    fresh = path.stat().st_size

    def written():
        return int(dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())["wchar"])

    start = written()
    for i in range(100):
        con.execute("UPDATE t SET text = 'changed' WHERE id = ?", [i * 2999])
        con.execute("DELETE FROM t WHERE id = ?", [i * 2999 + 1])
        con.execute("INSERT INTO t VALUES (?, 'new', 0)", [-i])
    assert (written() - start) / 300 < 50_000
    assert path.stat().st_size < fresh + 200_000
    assert one(other_process(path), DIGEST) == one(con, DIGEST)


def test_a_file_larger_than_memory(path):
    with thresher.connect(path, memory_limit="40MB") as con:
        con.execute(f"CREATE TABLE t AS SELECT *, sha256(text) AS more FROM ({ROWS.format(1_500_000)})")
    assert path.stat().st_size > 60_000_000
    con = thresher.connect(path, memory_limit="40MB", temp_directory="")
    for _ in range(2):
        assert one(con, "SELECT count(*) FILTER (more = sha256(text)) FROM t") == (1_500_000,)
    assert con.sql("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_many_tables(path):
    first, second = thresher.connect(path), other_process(path)
    first.execute(
        "BEGIN;" + "".join(f"CREATE TABLE t{i} AS SELECT {i} AS n;" for i in range(1500)) + "COMMIT"
    )
    second.execute("INSERT INTO t700 VALUES (1); DROP TABLE t3; CHECKPOINT")
    assert one(first, "SELECT sum(n) FROM (FROM t700 UNION ALL FROM t1499)") == (2200,)
    assert len(first.execute("SHOW TABLES").fetchall()) == 1499
    assert one(first, "PRAGMA integrity_check") == ("ok",)


def test_the_shell_opens_a_file(path):
    shell = [Path(sys.executable).with_name("thresher"), "--format", "csv"]
    subprocess.run([*shell, path, "-c", "CREATE TABLE t AS SELECT 42 AS n"], check=True, capture_output=True)
    run = subprocess.run(
        [*shell, "--readonly", "-c", "FROM t; DROP TABLE t", path], capture_output=True, text=True
    )
    assert (run.returncode, run.stdout) == (1, "n\n42\n")
    assert "read-only" in run.stderr


def test_keys_and_sequences_hold_across_processes(path):
    first, second = thresher.connect(path), other_process(path)
    first.execute("""
        CREATE SEQUENCE ids;
        CREATE TABLE parent (id BIGINT PRIMARY KEY DEFAULT nextval('ids'), name VARCHAR UNIQUE);
        CREATE TABLE child (parent BIGINT REFERENCES parent);
        INSERT INTO parent (name) VALUES ('a');
    """)
    for theirs, ours in [
        ("INSERT INTO parent (name) VALUES ('b')", "INSERT INTO parent (name) VALUES ('b')"),
        ("DELETE FROM parent WHERE name = 'a'", "INSERT INTO child VALUES (1)"),
        ("ALTER TABLE child ADD COLUMN note VARCHAR", "INSERT INTO child VALUES (2)"),
    ]:
        first.execute("BEGIN; FROM parent")
        second.execute(theirs)
        first.execute(ours)
        with pytest.raises(errors.Error, match="conflict"):
            first.commit()
    first.execute("BEGIN; FROM parent")
    second.execute("INSERT INTO parent (name) VALUES ('c'), ('d'), ('e')")
    first.execute("INSERT INTO parent (name) VALUES ('f'); COMMIT")
    assert one(second, "SELECT count(DISTINCT id), count(*) FROM parent") == (5, 5)


def test_scattered_keys_are_found_by_their_index(path):
    key = "md5(i::VARCHAR)"
    with thresher.connect(path) as con:
        con.execute(f"""
            CREATE TABLE t (k VARCHAR PRIMARY KEY, n BIGINT UNIQUE, i BIGINT);
            INSERT INTO t SELECT {key}, hash(i) >> 1, i FROM range(300000) r(i);
            UPDATE t SET k = 'moved' WHERE i = 5;
            DELETE FROM t WHERE i = 6;
        """)
    con = thresher.connect(path)
    for condition in [f"k IN (SELECT {key} FROM range(4, 8) r(i))", "k IN (md5('4'), md5('7'), md5('5'))"]:
        assert con.execute(f"SELECT i FROM t WHERE {condition} ORDER BY i").fetchall() == [(4,), (7,)]
    assert one(con, "SELECT i FROM t WHERE k = 'moved'") == (5,)
    plan = one(con, "EXPLAIN ANALYZE SELECT i FROM t WHERE n = (hash(299999) >> 1)::BIGINT")[1]
    assert "row groups: 3, pruned: 2" in plan
    assert "rows skipped by zone maps" in plan


def test_altering_a_table_leaves_its_other_columns(path):
    con = thresher.connect(path)
    con.execute(f"CREATE TABLE t AS {ROWS.format(300_000)}")
    before = path.read_bytes()
    con.execute("""
        ALTER TABLE t ADD COLUMN flag BOOLEAN DEFAULT true;
        ALTER TABLE t ALTER kind TYPE TINYINT;
        ALTER TABLE t RENAME text TO digest;
        ALTER TABLE t RENAME TO u;
    """)
    after = path.read_bytes()
    blocks = range(0, len(after), 4096)
    assert (
        sum(before[start : start + 4096] != after[start : start + 4096] for start in blocks)
        < len(blocks) / 10
    )
    check = "SELECT count(*) FILTER (flag AND kind = id % 7 AND digest = md5(id::VARCHAR)) FROM u"
    assert one(other_process(path), check) == (300_000,)
