"""deltalake and pyiceberg read what we write, and we change the tables that they have made."""

import deltalake
import pyarrow as pa
import pytest
from pyiceberg.table import StaticTable

import thresher as th
from tests.lake_histories import HISTORIES, KINDS, assert_same_as_model, history


def read_delta(path, where="true"):
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(path))
    return pa.table(query.execute(f"SELECT * FROM t WHERE {where}").read_all())


def read_iceberg(path, where="true"):
    hint = (path / "metadata" / "version-hint.text").read_text()
    table = StaticTable.from_metadata(str(path / "metadata" / f"v{hint}.metadata.json"))
    return table.scan(row_filter=where).to_arrow()


@pytest.mark.parametrize(("kind", "seed"), HISTORIES)
def test_they_read_our_histories(tmp_path, kind, seed):
    format = KINDS[kind][0]
    read = read_delta if format == "delta" else read_iceberg
    con = th.connect()
    con.execute(f"ATTACH '{tmp_path}' AS lake (TYPE {format})")
    for step, _ in enumerate(history(con, "lake.t", kind, seed)):
        if step % 4 == 3:
            assert_same_as_model(con, read(tmp_path / "t"))
    # They prune by our partitions and statistics.
    for where in ("id = 17", "id > 60", "word = 'é'", "word > 'long'", "day = '1969-12-31'", "price = 0.75"):
        assert len(read(tmp_path / "t", where)) == con.sql(f"SELECT count(*) FROM model WHERE {where}").item()


def test_we_and_deltalake_take_turns(tmp_path):
    rows = pa.table({"n": range(6), "k": ["a b", None] * 3})
    deltalake.write_deltalake(
        tmp_path, rows, partition_by="k", configuration={"delta.checkpointInterval": "2"}
    )
    for turn in range(1, 5):
        th.execute(f"UPDATE '{tmp_path}' SET n = n + 100 WHERE n % 100 = {turn}")
        deltalake.DeltaTable(tmp_path).delete(f"n = {100 + turn - 2}")
        deltalake.write_deltalake(tmp_path, rows.slice(5), mode="append")
    deltalake.DeltaTable(tmp_path).vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
    expected = [0, 5, 5, 5, 5, 5, 103, 104]
    assert sorted(read_delta(tmp_path)["n"].to_pylist()) == expected
    assert th.sql(f"SELECT list(n ORDER BY n) FROM '{tmp_path}'").item() == expected
