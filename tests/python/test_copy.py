"""What COPY writes, as pyarrow, DuckDB, Polars and the engine itself read it."""

import csv
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.json
import pyarrow.parquet as pq
import pytest
from arrow_samples import RESULT_TYPES, assert_same_columns, random_table

import thresher

NESTED = """
    SELECT i, CASE WHEN i % 7 > 0 THEN [CASE WHEN j % 3 > 0 THEN {'n': j, 'l': range(j % 3 - 1)} END
                                         FOR j IN range(i % 5)] END AS lists,
           CASE WHEN i % 4 > 0 THEN {'s': nullif(i % 9, 0)::VARCHAR, 'inner': {'b': i % 2 = 0}} END AS struct,
           CASE WHEN i % 3 > 0 THEN MAP {'k' || i: [i], 'none': NULL} END AS map
    FROM range(30000) r(i)"""
PLAIN = """
    SELECT i - 1000 AS i, i / 7 AS ratio, DATE '1999-01-01' + i::INTEGER AS day, nullif(i % 3, 2) = 0 AS flag,
           ['a,b', 'say "hi"', 'two' || chr(10) || 'lines', ' padded ', 'é'][i % 5 + 1] AS text
    FROM range(70000) r(i) ORDER BY i DESC"""


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("null_share", [0, 0.3, 1])
@pytest.mark.parametrize("distinct", [5, 9000])
def test_every_type_in_parquet(con, duck, tmp_path, null_share, distinct):
    con.register(
        "t", random_table(random.Random(2), RESULT_TYPES, 5000, null_share=null_share, distinct=distinct)
    )
    path = tmp_path / "t.parquet"
    assert con.execute(f"COPY t TO '{path}'").fetchall() == [(5000,)]
    expected = con.sql("FROM t").to_arrow()
    readings = [con.sql(f"FROM '{path}'").to_arrow(), duck.sql(f"FROM '{path}'").to_arrow_table()]
    for table in [*readings, pq.read_table(path), polars.read_parquet(path).to_arrow()]:
        assert_same_columns(table.cast(expected.schema), expected)


@pytest.mark.parametrize("codec", ["uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4"])
def test_nested_parquet_and_codecs(con, duck, tmp_path, codec):
    path = tmp_path / "t.parquet"
    level = ", COMPRESSION_LEVEL 1" if codec == "brotli" else ""
    con.execute(f"COPY ({NESTED}) TO '{path}' (COMPRESSION {codec}, ROW_GROUP_SIZE 25001{level})")
    expected = con.sql(NESTED).to_arrow()
    readings = [con.sql(f"FROM '{path}'").to_arrow(), duck.sql(f"FROM '{path}'").to_arrow_table()]
    for table in [*readings, pq.read_table(path)]:
        assert table.cast(expected.schema).equals(expected)
    assert polars.read_parquet(path).equals(polars.DataFrame(expected))
    metadata = pq.read_metadata(path)
    assert [metadata.row_group(i).num_rows for i in range(2)] == [25001, 4999]
    column = metadata.row_group(1).column(0)
    assert (column.statistics.min, column.statistics.max) == (25001, 29999)
    assert column.compression.startswith(codec.upper())


def test_types_that_arrow_lacks(con, duck, tmp_path):
    sql = """SELECT '00112233-4455-6677-8899-aabbccddeeff'::UUID, INTERVAL '14 months 3 days 1.5 seconds',
             (-10)::HUGEINT, 'b'::ENUM('a', 'b'), '{"a":1}'::JSON, NULL, -0.0::DOUBLE"""
    con.execute(f"COPY ({sql}) TO '{tmp_path}/t.parquet'")
    as_text = "SELECT COLUMNS(*)::VARCHAR FROM ({})"
    for engine in [con, duck]:
        written = engine.sql(as_text.format(f"FROM '{tmp_path}/t.parquet'")).fetchall()
        assert written == con.sql(as_text.format(sql)).fetchall()
    with pytest.raises(thresher.Error, match="UNION"):
        con.execute(f"COPY (SELECT union_value(a := 1)) TO '{tmp_path}/t.parquet'")


@pytest.mark.parametrize(
    "name", ["t.csv", "t.csv.gz", "t.csv.zst", "t.json", "t.json.gz", "t.arrow", "t.arrows"]
)
def test_other_formats_keep_values_and_order(con, duck, tmp_path, name):
    path = tmp_path / name
    con.execute(f"COPY ({PLAIN}) TO '{path}'" + (" (COMPRESSION zstd)" if name == "t.arrow" else ""))
    readings = [con.sql(f"FROM '{path}'").to_arrow()]
    if "arrow" in name:
        readings.append((pa.ipc.open_file if name == "t.arrow" else pa.ipc.open_stream)(path).read_all())
        readings.append((polars.read_ipc if name == "t.arrow" else polars.read_ipc_stream)(path).to_arrow())
    else:
        breaks = pyarrow.csv.ParseOptions(newlines_in_values=True)
        readings.append(
            pyarrow.csv.read_csv(path, None, breaks) if "csv" in name else pyarrow.json.read_json(path)
        )
        readings.append((polars.read_csv if "csv" in name else polars.read_ndjson)(path).to_arrow())
        readings.append(duck.sql(f"FROM '{path}'").to_arrow_table())
    expected = con.sql(PLAIN).to_arrow()
    for table in readings:
        assert table.cast(expected.schema).equals(expected)


@pytest.mark.parametrize("kind", ["parquet", "csv", "arrow"])
def test_no_rows(con, tmp_path, kind):
    assert con.execute(f"COPY (SELECT 1 AS a WHERE false) TO '{tmp_path}/t.{kind}'").fetchall() == [(0,)]
    result = con.sql(f"FROM '{tmp_path}/t.{kind}'")
    assert (result.columns, result.fetchall()) == (["a"], [])


@pytest.mark.parametrize(
    "options",
    [
        "",
        "(HEADER false, DELIMITER '|', NULL 'NA')",
        "(FORCE_QUOTE *)",
        "(DATEFORMAT '%d.%m.%Y')",
        "(FORMAT json)",
    ],
)
def test_text_is_what_duckdb_writes(con, duck, tmp_path, options):
    sql = """FROM (VALUES (-9223372036854775807 - 1, -0.05, DATE '0987-06-05', '', 1e20::DOUBLE, [1, 2]),
                          (0, 12345.60, NULL, 'a"b', 0.1, NULL)) t(n, d, day, s, f, l)"""
    con.execute(f"COPY ({sql}) TO '{tmp_path}/ours.csv' {options}")
    duck.execute(f"COPY ({sql}) TO '{tmp_path}/theirs.csv' {options}")
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()


def test_rows_of_nulls_survive(con, tmp_path):
    rows = [(1, "a"), (None, None), (None, None), (None, None)]
    con.execute(f"COPY (VALUES (1, 'a'), (NULL, NULL), (NULL, NULL), (NULL, NULL)) TO '{tmp_path}/t.csv'")
    assert con.sql(f"FROM '{tmp_path}/t.csv'").fetchall() == rows


def test_formulas_stay_text(con, tmp_path):
    sql = """SELECT unnest(['=1+1', '+x', '-x', '@x', 'a=b']) AS "=name", -1 AS n"""
    con.execute(f"COPY ({sql}) TO '{tmp_path}/t.csv' (ESCAPE_FORMULAS)")
    header, *rows = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert header == ["'=name", "n"]
    assert rows == [[text, "-1"] for text in ["'=1+1", "'+x", "'-x", "'@x", "a=b"]]


def test_partition_values_stay_in_the_folder(con, duck, tmp_path):
    keys = ["../../up", "/abs", "..", "a=b%20c", "NULL", "__HIVE_DEFAULT_PARTITION__", "é ?*", "", None]
    con.register("t", pa.table({"n": range(len(keys)), "k": keys}))
    con.execute(f"COPY t TO '{tmp_path}/out' (FORMAT parquet, PARTITION_BY k)")
    assert [name.count("/") for name in names_in(tmp_path)] == [2] * len(keys)
    assert con.sql(f"FROM '{tmp_path}/out' ORDER BY n").fetchall() == list(enumerate(keys))
    assert (
        duck.sql(f"FROM '{tmp_path}/out/*/*.parquet' WHERE n < 5 ORDER BY n").fetchall()
        == list(enumerate(keys))[:5]
    )


def test_ten_thousand_partitions_in_little_memory(tmp_path):
    rows = "SELECT i % 100 AS a, i // 100 % 100 AS b, i, repeat('x', 80) || i AS s FROM range(300000) r(i)"
    with thresher.connect(threads=2, memory_limit="32MB") as con:
        con.execute(
            f"COPY ({rows} ORDER BY i DESC) TO '{tmp_path}/out' (FORMAT parquet, PARTITION_BY (a, b))"
        )
        assert len(names_in(tmp_path)) == 10_000
        assert pq.read_table(tmp_path / "out/a=7/b=1/data_0.parquet")["i"].to_pylist() == [
            *range(290107, 0, -10000)
        ]
        check = f"SELECT count(*), bool_and(a = i % 100 AND b = i // 100 % 100) FROM '{tmp_path}/out'"
        assert con.sql(check).fetchall() == [(300_000, True)]


def test_a_folder_is_replaced_only_when_asked(con, tmp_path):
    def copy(key, options=""):
        con.execute(f"COPY (SELECT {key} AS k, 0 AS v) TO '{tmp_path}/out' (PARTITION_BY [k]{options})")
        return names_in(tmp_path)

    assert copy(1) == ["out/k=1/data_0.csv"]
    with pytest.raises(thresher.Error, match=r"not empty.*OVERWRITE"):
        copy(2)
    assert copy(2, ", OVERWRITE") == ["out/k=2/data_0.csv"]
    assert len(copy(2, ", APPEND")) == 2
    assert len(copy(3, ", OVERWRITE_OR_IGNORE")) == 3


@pytest.mark.parametrize("options", ["", "(PARTITION_BY k, OVERWRITE)"])
def test_a_failed_write_leaves_what_was_there(con, tmp_path, options):
    con.execute(f"COPY (SELECT 1 AS k, 2 AS v) TO '{tmp_path}/out' {options}")
    before = sorted(tmp_path.rglob("*"))
    failing = (
        "SELECT i % 2 AS k, CASE WHEN i = 400000 THEN error('late') ELSE i END AS v FROM range(500000) r(i)"
    )
    with pytest.raises(thresher.Error, match="late"):
        con.execute(f"COPY ({failing}) TO '{tmp_path}/out' {options}")
    assert sorted(tmp_path.rglob("*")) == before
    assert con.sql(f"SELECT k, v FROM '{tmp_path}/out'").fetchall() == [(1, 2)]


def test_a_killed_write_leaves_what_was_there(tmp_path):
    (tmp_path / "t.csv").write_text("old")
    shell = Path(sys.executable).with_name("thresher")
    with subprocess.Popen([shell, "-c", f"COPY (FROM range(10000000000)) TO '{tmp_path}/t.csv'"]) as process:
        while process.poll() is None and "wchar: 0\n" in Path(f"/proc/{process.pid}/io").read_text():
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert (tmp_path / "t.csv").read_text() == "old"
    assert [name for name in names_in(tmp_path) if not name.startswith(".partial-")] == ["t.csv"]


def test_a_file_is_replaced_by_a_query_on_itself(con, tmp_path):
    path = tmp_path / "t.parquet"
    con.execute(f"COPY (SELECT 1 AS n) TO '{path}'")
    path.chmod(0o600)
    con.execute(f"COPY (SELECT n + 1 AS n FROM '{path}') TO '{path}'")
    assert con.sql(f"FROM '{path}'").fetchall() == [(2,)]
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("way", ["OVERWRITE", "OVERWRITE_OR_IGNORE"])
def test_replaced_partitions_keep_their_permissions(con, tmp_path, way):
    copy = f"COPY (SELECT 1 AS k, 2 AS v) TO '{tmp_path}/out' (PARTITION_BY k, {way})"
    con.execute(copy)
    modes = {"out": 0o750, "out/k=1": 0o700, "out/k=1/data_0.csv": 0o600}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    con.execute(copy)
    assert {name: (tmp_path / name).stat().st_mode & 0o777 for name in modes} == modes


@pytest.mark.parametrize(
    ("options", "before", "after"),
    [
        ("", 1, [""]),
        ("(PARTITION_BY k)", 3, [""]),
        ("(PARTITION_BY k, APPEND)", 3, ["/out/k=1", "/out", ""]),
    ],
)
def test_a_write_is_synced_before_its_rename_and_the_folder_after(tmp_path, options, before, after):
    trace = ["strace", "-f", "-y", "-e", "trace=fsync,rename,renameat,renameat2", "-o", tmp_path / "calls"]
    sql = f"COPY (SELECT 1 AS k, 2 AS v) TO '{tmp_path}/out' {options}"
    subprocess.run([*trace, Path(sys.executable).with_name("thresher"), "-c", sql], check=True)
    calls = (tmp_path / "calls").read_text()
    publication = calls.rindex("rename")
    assert len(re.findall(r"fsync\(", calls[:publication])) == before
    assert re.findall(rf"fsync\(\d+<{tmp_path}(.*?)>", calls[publication:]) == after


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("'{}/missing/t.csv'", "missing/t.csv.*No such file"),
        ("'{}'", "Is a directory"),
        ("'{}/t.parquet' (HEADER)", 'no option named "header"'),
        ("'{}/t.csv' (COMPRESSION snappy)", "one of"),
        ("'{}/t' (PARTITION_BY b)", '"b" is none'),
        ("'{}/t' (PARTITION_BY a)", "no column for the files"),
        ("'{}/t.avro'", "avro"),
    ],
)
def test_errors_name_the_cause(con, tmp_path, target, message):
    with pytest.raises(thresher.Error, match=message):
        con.execute(f"COPY (SELECT 1 AS a) TO {target.format(tmp_path)}")
    assert not list(tmp_path.iterdir())
