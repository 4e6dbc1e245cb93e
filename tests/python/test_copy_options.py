"""The options of COPY that choose the number and names of its files, and what files tell of themselves."""

import json
import re

import pyarrow.parquet
import pytest

import thresher as th

ROWS = "(SELECT i, i % 2 AS k, md5(i::VARCHAR) AS text FROM range({}) r(i))"


def rows(con, sql):
    return con.execute(sql).fetchall()


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("options", ["FORMAT csv", "FORMAT parquet, ROW_GROUP_SIZE 2000"])
def test_a_size_limit_cuts_the_rows_into_files_in_order(con, tmp_path, options):
    copy = f"COPY {ROWS.format(100_000)} TO '{tmp_path}' ({options}, FILE_SIZE_BYTES '500kB', RETURN_FILES)"
    [(count, paths)] = con.sql(copy).fetchall()
    sizes = [(tmp_path / path).stat().st_size for path in paths]
    assert count == 100_000 and len(paths) == len(files_in(tmp_path)) > 4
    assert all(250_000 < size < 750_000 for size in sizes[:-1]), sizes
    assert [i for path in paths for (i,) in rows(con, f"SELECT i FROM '{path}'")] == list(range(count))


def test_names_of_files(con, tmp_path):
    def copy(folder, options, count=4):
        con.execute(f"COPY {ROWS.format(count)} TO '{tmp_path / folder}' (FORMAT parquet, {options})")
        return files_in(tmp_path / folder)

    assert copy("a", "PER_THREAD_OUTPUT", count=0) == ["data_0.parquet"]
    assert copy("b", "PARTITION_BY k, FILENAME_PATTERN 'x', FILE_EXTENSION 'pq'") == [
        "k=0/x0.pq",
        "k=1/x0.pq",
    ]
    for count in [2, 4]:
        names = copy("c", "PARTITION_BY k, FILENAME_PATTERN 'day_{i}_{uuid}', APPEND")
        assert len(names) == count and all(
            re.fullmatch(r"k=./day_0_[-0-9a-f]{36}\.parquet", name) for name in names
        )
    for options, words in [("FILENAME_PATTERN 'x', APPEND", "uuid"), ("FILENAME_PATTERN '../x'", "slash")]:
        with pytest.raises(th.BinderError, match=words):
            copy("c", f"PARTITION_BY k, {options}")
    assert files_in(tmp_path / "c") == names


def test_only_the_partitions_that_are_written_are_replaced(con, tmp_path):
    copy = f"COPY {{}} TO '{tmp_path}' (FORMAT parquet, PARTITION_BY k, {{}})"
    for _ in range(2):
        con.execute(copy.format(ROWS.format(4), "APPEND"))
    con.execute(
        copy.format("(SELECT 9::BIGINT AS i, unnest([1, 2]) AS k, '' AS text)", "OVERWRITE_PARTITIONS")
    )
    assert rows(con, f"SELECT k, list(i ORDER BY i) FROM '{tmp_path}/*/*' GROUP BY k ORDER BY k") == [
        (0, [0, 0, 2, 2]),
        (1, [9]),
        (2, [9]),
    ]


def test_notes_in_a_footer(con, duck, tmp_path):
    path = tmp_path / "a.parquet"
    con.execute(f"COPY {ROWS.format(3)} TO '{path}' (KV_METADATA {{owner: 'é', n: 1, raw: '\\xFF'::BLOB}})")
    assert pyarrow.parquet.read_metadata(path).metadata == {
        b"owner": "é".encode(),
        b"n": b"1",
        b"raw": b"\xff",
    }
    for query in [
        "FROM parquet_kv_metadata('{}')",
        "SELECT COLUMNS('created_by|num_|version|size') FROM parquet_file_metadata('{}')",
    ]:
        assert rows(con, query.format(path)) == rows(duck, query.format(path))


@pytest.mark.parametrize("extension", ["parquet", "csv", "json"])
def test_filename_needs_no_option(con, tmp_path, monkeypatch, extension):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        con.execute(f"COPY (SELECT '{name}' AS letter, 1 AS n) TO '{name}.{extension}'")
    files = f"'*.{extension}'"
    assert rows(con, f"SELECT *, f.filename FROM {files} f WHERE filename LIKE 'b%'") == [
        ("b", 1, f"b.{extension}")
    ]
    assert rows(con, f"FROM {files} LIMIT 1") == [("a", 1)]
    outer = f"SELECT (SELECT max(filename || letter) FROM {files}) FROM (SELECT 'outer ' AS filename)"
    assert rows(con, outer) == [("outer b",)]


@pytest.mark.parametrize("options", ["FORMAT json", "ANALYZE, FORMAT JSON"])
def test_a_plan_as_json(con, options):
    [(_, text)] = rows(con, f"EXPLAIN ({options}) SELECT count(*) FROM range(5) WHERE range::TEXT <> '\"'")
    [root] = json.loads(text)
    [scan] = root["children"]
    assert (root["name"], scan["children"], scan.get("rows")) == (
        "Aggregate",
        [],
        5 if "ANALYZE" in options else None,
    )
    assert "'\"'" in scan["extra_info"]["filters"]


def test_row_groups_end_at_a_size(con, tmp_path):
    options = "ROW_GROUP_SIZE_BYTES '100KB', PARQUET_VERSION v2"
    con.execute(f"COPY (FROM range(100000)) TO '{tmp_path}/t.parquet' ({options})")
    assert con.sql(f"SELECT num_row_groups FROM parquet_file_metadata('{tmp_path}/t.parquet')").item() in (
        7,
        8,
    )
