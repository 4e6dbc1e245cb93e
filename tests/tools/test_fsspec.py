"""A file system of fsspec as a store."""

import zipfile

import fsspec
import pytest

import thresher as th


@pytest.fixture
def files():
    files = fsspec.filesystem("memory")
    yield files
    files.store.clear()
    files.pseudo_dirs[:] = [""]


@pytest.fixture
def con(files):
    con = th.connect()
    con.register_filesystem(files)
    return con


@pytest.mark.parametrize("extension", ["parquet", "csv", "json", "arrow", "xlsx"])
def test_write_and_read(con, extension):
    con.execute(f"COPY (FROM range(5000)) TO 'memory://data/a.{extension}'")
    assert con.sql(f"SELECT sum(range) FROM 'memory://data/*.{extension}'").fetchall() == [(12497500,)]


def test_partitions_are_replaced(con, files):
    for parts in (3, 2):
        con.execute(
            f"COPY (SELECT i, i % {parts} AS p FROM range(6) r(i)) TO 'memory://t' "
            "(FORMAT parquet, PARTITION_BY p, OVERWRITE)"
        )
    assert files.find("t") == ["/t/p=0/data_0.parquet", "/t/p=1/data_0.parquet"]
    assert con.sql("SELECT sum(i) FROM 'memory://t/**/*.parquet' WHERE p = 1").fetchall() == [(9,)]


def test_a_failed_write_leaves_the_old_file(con, files):
    files.pipe("a.csv", b"n\n1\n")
    with pytest.raises(th.Error, match="stop"):
        con.execute(
            "COPY (SELECT if(i < 900000, i, error('stop')) FROM range(1000000) r(i)) TO 'memory://a.csv'"
        )
    assert con.sql("FROM 'memory://a.csv'").fetchall() == [(1,)]


def test_an_archive(con, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("inner/a.csv", "n\n1\n")
        archive.writestr("b.csv", "n\n2\n")
    con.register_filesystem(fsspec.filesystem("zip", fo=str(tmp_path / "a.zip")))
    assert con.sql("SELECT sum(n) FROM 'zip://**/*.csv'").fetchall() == [(3,)]


def test_errors_and_access(con, files):
    with pytest.raises(th.FileError, match=r"memory://absent\.csv"):
        con.sql("FROM 'memory://absent.csv'")
    files.pipe("a.csv", b"n\n1\n")
    with pytest.raises(th.NotSupportedError):
        th.connect().sql("FROM 'memory://a.csv'")
    con.execute("SET enable_external_access = false")
    with pytest.raises(th.FileError, match="enable_external_access"):
        con.sql("FROM 'memory://a.csv'")
