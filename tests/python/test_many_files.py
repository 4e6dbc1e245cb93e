"""Globs, folders, partitions and files whose columns differ."""

import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import thresher


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_globs_lists_and_folders(con, tmp_path):
    folder = tmp_path / "my [data]"
    for number, name in enumerate(["a.parquet", "b.parquet", "deep/c.parquet", ".d.parquet", "_temporary/e"]):
        write(folder / name, n=[number])
    (folder / "_SUCCESS").touch()

    def numbers(source):
        return [n for (n,) in con.sql(f"SELECT n FROM {source}").fetchall()]

    assert numbers(f"'{folder}'") == numbers(f"'{folder}/**/*.parquet'") == [0, 1, 2]
    assert numbers(f"'{folder}/*'") == numbers(f"'{folder}/[ab].parq?et'") == [0, 1]
    assert numbers(f"read_parquet(['{folder}/b.parquet', '{folder}/deep/'])") == [1, 2]
    named = con.sql(f"SELECT filename FROM read_parquet('{folder}', filename = true) WHERE n = 2")
    assert named.fetchall() == [(f"{folder}/deep/c.parquet",)]
    with pytest.raises(thresher.Error, match=r"No files match .*\*\.csv"):
        numbers(f"'{folder}/*.csv'")


def test_partitions_are_typed_and_pruned_while_listing(con, tmp_path):
    write(tmp_path / "year=2023/day=2023-05-01/code=007/a.parquet", n=[1])
    write(tmp_path / "year=2024/day=__HIVE_DEFAULT_PARTITION__/code=a%2Fb/a.parquet", n=[2])
    assert con.sql(f"SELECT n, year, day, code FROM '{tmp_path}'").fetchall() == [
        (1, 2023, datetime.date(2023, 5, 1), "007"),
        (2, 2024, None, "a/b"),
    ]
    # Listing this folder, or opening this file, would fail.
    (tmp_path / "year=2025/day=%FF").mkdir(parents=True)
    (tmp_path / "year=2025/broken.parquet").write_text("no")
    assert con.sql(f"SELECT n FROM '{tmp_path}' WHERE year + 1 = 2025").fetchall() == [(2,)]
    assert con.sql(f"SELECT count(*) FROM '{tmp_path}' WHERE year = 1").fetchall() == [(0,)]


def test_a_partition_of_a_wider_type_further_on(con, tmp_path):
    write(tmp_path / "a=1/b=1/x.parquet", n=[1])
    write(tmp_path / "a=2/b=x/c=5/x.parquet", n=[2])
    assert con.sql(f"FROM '{tmp_path}'").fetchall() == [(1, 1, "1", None), (2, 2, "x", 5)]
    typed = (
        f"SELECT typeof(a) FROM read_parquet('{tmp_path}/a=1/b=1/x.parquet', hive_types = {{'a': 'TINYINT'}})"
    )
    assert con.sql(typed).fetchall() == [("TINYINT",)]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"a": [1.5], "b": [1]}, 'has the column "a" as DOUBLE'),
        ({"a": [1]}, 'lacks the column "b"'),
        ({"a": [1], "b": [1], "c": [1]}, 'has the column "c"'),
    ],
)
def test_a_file_that_differs_is_named(con, tmp_path, other, message):
    write(tmp_path / "1.parquet", a=[1], b=[2])
    write(tmp_path / "2.parquet", b=[4], a=[3])
    assert con.sql(f"FROM '{tmp_path}'").fetchall() == [(1, 2), (3, 4)]
    write(tmp_path / "3.parquet", **other)
    with pytest.raises(thresher.Error, match=f"3.parquet' {message}.*union_by_name"):
        con.sql(f"SELECT count(*) FROM '{tmp_path}'").fetchall()


def test_union_by_name_widens_inside_nested_columns(con, tmp_path):
    write(tmp_path / "1.parquet", n=pa.array([1], pa.int8()), s=[{"a": 1, "l": [{"x": 1}]}])
    write(tmp_path / "2.parquet", s=[{"l": [{"x": 0.5, "y": "z"}], "b": True}], N=[2**40], extra=["e"])
    source = f"read_parquet('{tmp_path}', union_by_name = true)"
    assert con.sql(f"FROM {source}").fetchall() == [
        (1, {"a": 1, "l": [{"x": 1.0, "y": None}], "b": None}, None),
        (2**40, {"a": None, "l": [{"x": 0.5, "y": "z"}], "b": True}, "e"),
    ]
    assert con.sql(f"SELECT s.b FROM {source} WHERE n > 0").fetchall() == [(None,), (True,)]
    write(tmp_path / "3.parquet", s=[1])
    with pytest.raises(thresher.Error, match=r'"s" is BIGINT in .*3\.parquet'):
        con.sql(f"FROM {source}").fetchall()


def test_text_files_share_their_types(con, tmp_path):
    for name, text in {"0.csv": "", "1.csv": "a,b\n1,1.50\n", "2.csv": "b;a\nx;2\n"}.items():
        (tmp_path / name).write_text(text)
    assert con.sql(f"FROM '{tmp_path}/*.csv'").fetchall() == [(1, "1.50"), (2, "x")]
    (tmp_path / "3.csv").write_text("a,c\n3,4\n")
    with pytest.raises(thresher.Error, match=r'3\.csv\' lacks the column "b"'):
        con.sql(f"FROM '{tmp_path}/*.csv'").fetchall()
    united = con.sql(f"FROM read_csv('{tmp_path}/*.csv', union_by_name = true)")
    assert united.fetchall() == [(1, "1.50", None), (2, "x", None), (3, None, 4)]
    (tmp_path / "1.json").write_text('{"a": 1}')
    (tmp_path / "2.json").write_text('{"b": 2}')
    assert con.sql(f"FROM '{tmp_path}/*.json'").fetchall() == [(1, None), (None, 2)]


@pytest.mark.parametrize("kind", ["parquet", "csv", "json", "arrow", "arrows"])
def test_a_file_without_an_extension(con, tmp_path, kind):
    con.execute(f"COPY (SELECT 1 AS a, 'x' AS b) TO '{tmp_path}/export' (FORMAT {kind})")
    assert con.sql(f"FROM '{tmp_path}/export'").fetchall() == [(1, "x")]


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/properties", "Hudi"),
    ],
)
def test_a_lake_table_is_not_read_as_its_files(con, tmp_path, log, name):
    write(tmp_path / "t/data/k=1/a.parquet", n=[1])
    (tmp_path / "t" / log).parent.mkdir()
    (tmp_path / "t" / log).write_text('{"version": 1}')
    for path in ["", "t/**/*.parquet", "t/data", "t/data/k=1/*.parquet"]:
        with pytest.raises(thresher.NotSupportedError, match=f"the {name} table '{tmp_path}/t'"):
            con.sql(f"FROM '{tmp_path}/{path}'").fetchall()
    with pytest.raises(thresher.NotSupportedError, match=f"the {name} table"):
        con.read_parquet(tmp_path / "t")
    assert con.sql(f"SELECT n FROM read_parquet(['{tmp_path}/t/data/k=1/a.parquet'])").fetchall() == [(1,)]
    assert con.sql(f"FROM '{(tmp_path / 't' / log).parent}/*'").fetchall() == [(1,)]


def test_folders_that_only_look_special(con, tmp_path):
    write(tmp_path / "metadata/a.parquet", n=[1])
    (tmp_path / "metadata_$folder$").touch()
    assert con.sql(f"FROM '{tmp_path}'").fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("folders", "values"),
    [
        (["NULL", "x"], ["NULL", "x"]),
        (["NULL"], ["NULL"]),
        (["7", "NULL"], [7, None]),
        (["%4EULL", "7"], ["NULL", "7"]),
        (["7", "NA"], ["7", "NA"]),
        (["", "x"], ["", "x"]),
    ],
)
def test_a_partition_named_null_is_text_except_among_numbers(con, tmp_path, folders, values):
    for place, folder in enumerate(folders):
        write(tmp_path / f"a={place}/k={folder}/a.parquet", n=[1])
    assert con.sql(f"SELECT k FROM '{tmp_path}' ORDER BY a").to_pydict() == {"k": values}
