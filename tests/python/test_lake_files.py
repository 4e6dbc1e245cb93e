"""Delta tables that Spark has written, where the public test files are at hand."""

import subprocess
from pathlib import Path

import pyarrow
import pytest

import thresher as th

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


@pytest.mark.parametrize("archive", sorted(DATA.glob("delta/*.tar.zst")), ids=lambda path: path.name)
def test_golden_delta_table(archive, tmp_path):
    unpacked = pyarrow.input_stream(archive, compression="zstd").read()
    subprocess.run(["tar", "-x", "--strip-components=1", "-C", tmp_path], input=unpacked, check=True)
    con = th.connect()
    con.execute("SET TimeZone = 'America/Los_Angeles'")
    con.execute(f"CREATE TABLE ours AS FROM '{tmp_path}/delta'")
    con.execute("SET TimeZone = 'UTC'")
    if not list(tmp_path.glob("expected/*.parquet")):
        assert con.sql(f"SELECT count(*) FROM delta_scan('{tmp_path}/delta')").fetchall() == [
            (len(con.sql("FROM ours").fetchall()),)
        ]
        return
    con.execute("CREATE TABLE theirs AS FROM ours LIMIT 0")
    con.execute(f"INSERT INTO theirs BY NAME FROM '{tmp_path}/expected/*.parquet'")
    assert con.sql("FROM ours ORDER BY ALL").fetchall() == con.sql("FROM theirs ORDER BY ALL").fetchall()
