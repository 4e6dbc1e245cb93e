"""The driver, through the driver manager, pandas and Polars."""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import adbc_driver_manager as manager
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from adbc_driver_manager import dbapi

import thresher.adbc

ROWS = pa.table({"id": [1, 2], 'odd "name': ["a", None]})


@pytest.fixture
def con(tmp_path):
    with thresher.adbc.connect(tmp_path / "shop.thresher") as connection:
        yield connection


def fetch(con, sql, parameters=None):
    with con.cursor() as cursor:
        return cursor.execute(sql, parameters).fetchall()


def test_the_manifest_finds_the_shared_library():
    with dbapi.connect(driver="thresher") as con:
        assert fetch(con, "SELECT 42") == [(42,)]
        assert con.adbc_get_info()["vendor_name"] == "Thresher"
        assert con.adbc_get_info()["driver_adbc_version"] == 1_001_000


@pytest.mark.skipif(
    not (os.environ.get("THRESHER_TEST_FULL") and shutil.which("go")), reason="slow, and needs Go"
)
def test_a_client_in_go(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("go_client"), tmp_path / "client")
    subprocess.run(["go", "mod", "tidy"], cwd=folder, check=True)
    environment = os.environ | {"ADBC_DRIVER_PATH": f"{sys.prefix}/etc/adbc/drivers"}
    assert subprocess.check_output(["go", "run", "."], cwd=folder, env=environment) == b"4\n[0 2 4 6]\n"


def test_parameters(con):
    assert fetch(con, "SELECT ? + 1, ?", (1, "it's")) == [(2, "it's")]
    assert fetch(con, "SELECT $b, $a", {"a": 1, "b": [2]}) == [([2], 1)]
    assert fetch(con, "SELECT ? * 2", pa.record_batch({"n": [1, None, 3]})) == [(2,), (None,), (6,)]
    with con.cursor() as cursor:
        cursor.execute("CREATE TABLE t (n INT)")
        cursor.executemany("INSERT INTO t VALUES (?)", [(1,), (2,), (3,)])
        assert cursor.rowcount == 3
        assert cursor.adbc_prepare("SELECT ?, ?").names == ["1", "2"]
        assert cursor.adbc_execute_schema("SELECT n FROM t") == pa.schema({"n": pa.int32()})


def test_ingest(con):
    name = 'my "table"; --'
    with con.cursor() as cursor:
        with pytest.raises(dbapi.ProgrammingError, match="NOT_FOUND"):
            cursor.adbc_ingest(name, ROWS, "append")
        con.rollback()
        for mode, count in [("create_append", 2), ("append", 4), ("create_append", 6), ("replace", 2)]:
            assert cursor.adbc_ingest(name, ROWS, mode) == 2
            assert fetch(con, 'SELECT count(*) FROM "my ""table""; --"') == [(count,)]
        cursor.adbc_ingest("scratch", ROWS, temporary=True)
        assert con.adbc_get_table_schema("scratch").names == ROWS.column_names
        with pytest.raises(dbapi.ProgrammingError, match="ALREADY_EXISTS"):
            cursor.adbc_ingest(name, ROWS)


def test_transactions(con):
    with con.adbc_clone() as other:
        fetch(con, "CREATE TABLE t (n INT PRIMARY KEY)")
        con.commit()
        fetch(con, "INSERT INTO t VALUES (1)")
        assert fetch(other, "FROM t") == []
        con.rollback()
        fetch(con, "INSERT INTO t VALUES (2)")
        con.commit()
        other.rollback()
        assert fetch(other, "FROM t") == [(2,)]
    with pytest.raises(dbapi.IntegrityError, match="2"):
        fetch(con, "INSERT INTO t VALUES (2)")


def test_metadata(con):
    fetch(con, "CREATE SCHEMA s; CREATE TABLE s.a (id INT PRIMARY KEY)")
    fetch(
        con,
        "CREATE TABLE s.b (a INT REFERENCES s.a (id))",
    )
    (catalog,) = con.adbc_get_objects(catalog_filter="shop", db_schema_filter="s").read_all().to_pylist()
    first, second = catalog["catalog_db_schemas"][0]["db_schema_tables"]
    assert [(column["column_name"], column["xdbc_nullable"]) for column in first["table_columns"]] == [
        ("id", 0)
    ]
    assert second["table_constraints"][0]["constraint_column_usage"][0]["fk_table"] == "a"
    shallow = con.adbc_get_objects(depth="catalogs").read_all().to_pylist()
    assert shallow[0] == {"catalog_name": "shop", "catalog_db_schemas": None}
    assert "VIEW" in con.adbc_get_table_types()
    con.adbc_current_db_schema = "s"
    assert (con.adbc_current_catalog, con.adbc_current_db_schema) == ("shop", "s")


def test_cancel(con):
    with con.cursor() as cursor:
        ended = threading.Event()

        def cancel():
            while not ended.is_set():
                time.sleep(0.05)
                cursor.adbc_cancel()

        thread = threading.Thread(target=cancel)
        thread.start()
        with pytest.raises(manager.OperationalError, match="CANCELLED"):
            try:
                cursor.execute("SELECT sum(hash(i)) FROM range(1000000000000) r(i)")
            finally:
                ended.set()
                thread.join()
    con.rollback()
    assert fetch(con, "SELECT 1") == [(1,)]


def test_pandas_and_polars(con):
    frame = pd.DataFrame({"n": [1, 2], "x": [0.5, None]})
    frame.to_sql("t", con, index=False)
    frame.to_sql("t", con, index=False, if_exists="append")
    pd.testing.assert_frame_equal(pd.read_sql("SELECT * FROM t LIMIT 2", con), frame)
    assert len(pd.read_sql_table("t", con)) == 4
    pl.from_arrow(ROWS).write_database("u", con, engine="adbc")
    assert pl.read_database("SELECT * FROM u", con).equals(pl.from_arrow(ROWS))
