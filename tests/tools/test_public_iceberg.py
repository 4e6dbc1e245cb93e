"""Tables that Iceberg's Java library has written, where the public test files are at hand."""

import json
from pathlib import Path

import fastavro
import pyarrow.parquet as pq
import pytest
from pyiceberg.table import StaticTable

import thresher as th

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "iceberg"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="needs the public test files")


@pytest.fixture(autouse=True)
def in_the_data_folder(monkeypatch):
    monkeypatch.chdir(DATA)


def latest(name):
    return str(max(DATA.glob(f"data/persistent/{name}/**/*.metadata.json")))


@pytest.mark.parametrize(
    "name",
    [
        "add_columns_with_defaults",
        "column_mapping",
        "iceberg_v1_repro",
        "name_mapping",
        "null_stats",
        "partition_decimal_bigint",
    ],
)
def test_as_pyiceberg_reads_them(name):
    expected = StaticTable.from_metadata(latest(name)).scan().to_arrow().to_pylist()
    assert sorted(map(repr, th.read_iceberg(latest(name)).to_arrow().to_pylist())) == sorted(
        map(repr, expected)
    )


def test_a_deletion_vector():
    assert th.read_iceberg(latest("legacy_bare_deletion_vector")).fetchall() == [(1, "legacy"), (3, "legacy")]


def records(path):
    with Path(path).open("rb") as file:
        return list(fastavro.reader(file))


def rows_by_the_specification(snapshot, names):
    files = [
        entry["data_file"] | {"sequence": entry["sequence_number"] or manifest["sequence_number"]}
        for manifest in records(snapshot["manifest-list"])
        for entry in records(manifest["manifest_path"])
        if entry["status"] != 2
    ]

    def rows_of(file):
        return pq.ParquetFile(file["file_path"]).read().to_pylist()

    def is_deleted(row, position, file):
        others = [other for other in files if other["partition"] in ({}, file["partition"])]
        return any(
            all(key[names[id]] == row[names[id]] for id in other["equality_ids"])
            if other["content"] == 2
            else (key["file_path"], key["pos"]) == (file["file_path"], position)
            for other in others
            if other["content"] and other["sequence"] - (other["content"] == 2) >= file["sequence"]
            for key in rows_of(other)
        )

    return sorted(
        tuple(row.values())
        for file in files
        if file["content"] == 0
        for position, row in enumerate(rows_of(file))
        if not is_deleted(row, position, file)
    )


@pytest.mark.parametrize("name", ["mytable", "mytable_partitioned"])
def test_equality_deletes_at_each_snapshot(name):
    folder = f"data/persistent/equality_deletes/warehouse/mydb/{name}"
    metadata = json.loads(Path(latest(folder.removeprefix("data/persistent/"))).read_text())
    names = {field["id"]: field["name"] for field in metadata["schemas"][0]["fields"]}
    snapshots = [each for each in metadata["snapshots"] if Path(each["manifest-list"]).exists()]
    assert len(snapshots) > 2
    for snapshot in snapshots:
        ours = th.sql(f"FROM '{folder}' AT (VERSION => {snapshot['snapshot-id']}) ORDER BY ALL").fetchall()
        assert ours == rows_by_the_specification(snapshot, names)
