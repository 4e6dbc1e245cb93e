"""Makes Delta and Iceberg tables with deltalake and pyiceberg. It runs in an environment that has them."""

import json
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import deltalake
import pyarrow.parquet
from pyiceberg.catalog.sql import SqlCatalog


def delta(source: Path, table: Path, _version: str) -> None:
    table.mkdir()
    os.link(source, table / source.name)
    deltalake.convert_to_deltalake(table)


def iceberg(source: Path, table: Path, version: str) -> None:
    (table / "data").mkdir(parents=True)
    os.link(source, table / "data" / source.name)
    with TemporaryDirectory() as scratch:
        catalog = SqlCatalog("local", uri=f"sqlite:///{scratch}/catalog.db")
        catalog.create_namespace("n")
        made = catalog.create_table("n.t", pyarrow.parquet.read_schema(source), str(table))
        made.add_files([str(table / "data" / source.name)])
    # pyiceberg cannot write version 3, to which a table is upgraded by these two fields.
    upgrade = {"format-version": 3, "next-row-id": 0} if version == "3" else {}
    metadata = json.loads(Path(made.metadata_location).read_text()) | upgrade
    (table / "metadata" / "v1.metadata.json").write_text(json.dumps(metadata))
    (table / "metadata" / "version-hint.text").write_text("1")


def allow_vectors(_source: Path, table: Path, _version: str) -> None:
    deltalake.DeltaTable(table).alter.set_table_properties({"delta.enableDeletionVectors": "true"})


def write(source: Path, table: Path, _version: str) -> None:
    file = pyarrow.parquet.ParquetFile(source)
    deltalake.write_deltalake(
        table, pyarrow.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
    )


def merge(source: Path, table: Path, _version: str) -> None:
    """Prints the seconds that it took."""
    start = time.perf_counter()
    merger = deltalake.DeltaTable(table).merge(pyarrow.parquet.read_table(source), "t.id = s.id", "s", "t")
    merger.when_matched_update_all().when_not_matched_insert_all().execute()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    actions = {action.__name__: action for action in (delta, iceberg, allow_vectors, write, merge)}
    for name, source, table, version in json.loads(sys.argv[1]):
        actions[name](Path(source), Path(table), version)
