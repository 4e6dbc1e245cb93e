"""Random histories by deltalake and pyiceberg, read at every version."""

import datetime as dt
import json
import random
import struct
import zlib

import deltalake
import pyarrow as pa
import pytest
from pyiceberg import transforms, types
from pyiceberg.catalog.sql import SqlCatalog

import thresher as th
from tests.file_fuzzer.lake_samples import deletion_vector

START = dt.datetime(1969, 12, 30, tzinfo=dt.UTC)
WORDS = ["", "a", "a b/c=%", "é", "long " * 9, "long " * 9 + "\U0001f600", None]


def random_rows(chance, extra=()):
    count = chance.randrange(1, 40)
    base = chance.randrange(-50, 50)

    def column(make, kind):
        return pa.array([None if chance.random() < 0.1 else make() for _ in range(count)], kind)

    columns = {
        "id": column(lambda: base + chance.randrange(10), pa.int64()),
        "part": column(lambda: chance.randrange(3), pa.int32()),
        "word": column(lambda: chance.choice(WORDS), pa.string()),
        "at": column(
            lambda: START + dt.timedelta(hours=base + chance.random() * 9), pa.timestamp("us", "UTC")
        ),
        "x": column(lambda: chance.choice([base / 10, float("nan")]), pa.float64()),
        "point": column(
            lambda: {"a": base, "b": ["x"]}, pa.struct({"a": pa.int32(), "b": pa.list_(pa.string())})
        ),
    }
    return pa.table(columns | {name: column(lambda: base, pa.int64()) for name in extra})


def check(con, source, expected, chance):
    """The table has these rows, whatever a filter lets it prune."""
    con.register("expected", expected)
    tests = ["true", "x > 100", "part IS NULL", "word IS NOT NULL", "word LIKE 'long%'", "point.a > 0"]
    for row in chance.sample(expected.to_pylist(), min(3, len(expected))):
        for name in ("id", "part", "word", "at"):
            value = "NULL" if row[name] is None else f"'{row[name]}'"
            tests.append(f'"{name}" {chance.choice(["=", "=", "<", ">=", "<>"])} {value}')
    for test in tests:
        for columns in ("count(*)", "t::VARCHAR"):
            ours, theirs = (
                con.sql(f"SELECT {columns} FROM (FROM {rows}) t WHERE {test} ORDER BY ALL").fetchall()
                for rows in (source, "expected")
            )
            assert ours == theirs, test


@pytest.mark.parametrize("seed", range(4))
def test_delta(tmp_path, seed):
    chance = random.Random(seed)
    path = str(tmp_path / "my table")
    partitions = [None, ["part"], ["part", "at"], ["id"]][seed % 4]
    deltalake.write_deltalake(path, random_rows(chance), partition_by=partitions)
    extra = []
    for step in range(10):
        table = deltalake.DeltaTable(path)
        action = chance.choice(
            ["append", "append", "overwrite", "delete", "update", "add", "checkpoint", "compact"]
        )
        if action == "delete":
            table.delete(f"id % 5 = {step % 5}")
        elif action == "update":
            table.update({"word": "'new'"}, predicate="part = 1")
        elif action == "checkpoint":
            table.create_checkpoint()
        elif action == "compact":
            table.optimize.compact()
        else:
            extra += [f"c{step}"] * (action == "add")
            mode = "overwrite" if action == "overwrite" else "append"
            deltalake.write_deltalake(path, random_rows(chance, extra), mode=mode, schema_mode="merge")

    con = th.connect()
    history = con.sql(f"SELECT version, timestamp FROM delta_snapshots('{path}')").fetchall()
    assert len(history) == deltalake.DeltaTable(path).version() + 1
    for version, time in history:
        query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(path, version=version))
        expected = pa.table(query.execute("SELECT * FROM t").read_all())
        expected = expected.select(
            [field.name for field in deltalake.DeltaTable(path, version=version).schema().fields]
        )
        check(con, f"'{path}' AT (VERSION => {version})", expected, chance)
        assert len(con.read_delta(path, timestamp=time)) == len(expected)
    check(con, f"'{path}'", expected, chance)


@pytest.mark.parametrize("seed", range(4))
def test_iceberg(tmp_path, seed):
    chance = random.Random(seed)
    catalog = SqlCatalog("test", uri=f"sqlite:///{tmp_path}/catalog.db", warehouse=tmp_path.as_uri())
    catalog.create_namespace("n")
    table = catalog.create_table(
        "n.t", random_rows(chance).schema, properties={"format-version": str(1 + seed % 2)}
    )
    specs = [
        ("part", transforms.IdentityTransform()),
        ("id", transforms.BucketTransform(4) if seed % 2 else transforms.TruncateTransform(7)),
        ("word", transforms.TruncateTransform(2) if seed % 2 else transforms.BucketTransform(3)),
        (
            "at",
            [
                transforms.DayTransform,
                transforms.HourTransform,
                transforms.MonthTransform,
                transforms.YearTransform,
            ][seed % 4](),
        ),
    ]
    chance.shuffle(specs)
    con = th.connect()
    check(con, f"iceberg_scan('{table.metadata_location}')", table.scan().to_arrow(), chance)
    extra = []
    versions = {}
    for step in range(10):
        action = (
            "append"
            if step == 0
            else chance.choice(["append", "delete", "partition", "partition", "add", "rename"])
        )
        if action == "partition" and specs:
            table.update_spec().add_field(*specs.pop(), f"p{step}").commit()
        elif action == "add":
            table.update_schema().add_column(f"c{step}", types.LongType()).commit()
            extra.append(f"c{step}")
        elif action == "rename" and extra:
            # A new column takes the old one's name, and none of its values.
            table.update_schema().rename_column(extra[-1], f"c{step}").commit()
            table.update_schema().add_column(extra[-1], types.LongType()).commit()
            extra.insert(-1, f"c{step}")
        elif action == "delete":
            table.delete(f"id < {chance.randrange(-50, 20)}")
        table.append(random_rows(chance, extra))
        versions[table.current_snapshot().snapshot_id] = table.scan().to_arrow()
    with table.update_schema() as update:
        update.add_column(("point", "c"), types.StringType()).rename_column("point.b", "renamed")
        update.update_column("point.a", types.LongType()).move_first("point.c")
    check(con, f"iceberg_scan('{table.metadata_location}')", table.scan().to_arrow(), chance)
    for snapshot, expected in chance.sample(sorted(versions.items(), key=lambda each: len(each[1])), 3):
        check(con, f"'{table.metadata_location}' AT (VERSION => {snapshot})", expected, chance)
    with pytest.raises(th.FileError, match=r"only its catalog knows.*iceberg_scan\("):
        con.sql(f"FROM '{tmp_path}/n/t'")


def test_pruned_files_are_not_opened_and_counts_need_none(tmp_path):
    for part in range(3):
        deltalake.write_deltalake(tmp_path, pa.table({"n": [part * 10, part * 10 + 1]}), mode="append")
        if part == 1:
            for file in tmp_path.glob("*.parquet"):
                file.unlink()
    assert th.sql(f"SELECT sum(n) FROM '{tmp_path}' WHERE n > 15").fetchall() == [(41,)]
    assert th.sql(f"SELECT count(*) FROM '{tmp_path}'").fetchall() == [(6,)]
    changes = th.sql(f"FROM lake_changes('{tmp_path}', from_version = 1, to_version = 2) ORDER BY n")
    assert changes.fetchall() == [(20, "insert"), (21, "insert")]
    with pytest.raises(th.FileError, match="parquet"):
        th.sql(f"SELECT sum(n) FROM '{tmp_path}'").fetchall()


def commit(folder, version, *actions):
    (folder / "_delta_log" / f"{version:020}.json").write_text(
        "".join(json.dumps(each) + "\n" for each in actions)
    )


def test_errors_name_their_causes(tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"n": [1]}))
    with pytest.raises(th.FileError, match=r"no version 5\. The latest is 0"):
        th.read_delta(tmp_path, version=5)
    commit(tmp_path, 2, {"commitInfo": {}})
    with pytest.raises(th.FileError, match="needs commit 1"):
        th.read_delta(tmp_path)
    commit(tmp_path, 1, {"protocol": {"minReaderVersion": 3, "readerFeatures": ["timeMachine"]}})
    with pytest.raises(th.NotSupportedError, match="timeMachine"):
        th.read_delta(tmp_path)
    assert th.read_delta(tmp_path, version=0).fetchall() == [(1,)]


def test_each_container_of_a_deletion_vector_and_damage_to_it(tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"n": range(200_000)}))
    (add,) = (
        each["add"]
        for each in map(json.loads, (tmp_path / "_delta_log" / f"{0:020}.json").read_text().splitlines())
        if "add" in each
    )
    deleted, bitmap = deletion_vector()
    vector = {
        "storageType": "p",
        "pathOrInlineDv": str(tmp_path / "v.bin"),
        "offset": 1,
        "cardinality": len(deleted),
    }
    commit(tmp_path, 1, {"remove": {"path": add["path"]}}, {"add": add | {"deletionVector": vector}})

    def read(data):
        (tmp_path / "v.bin").write_bytes(
            struct.pack(">BI", 1, len(data)) + data + struct.pack(">I", zlib.crc32(data))
        )
        return th.sql(f"SELECT count(n), sum(n) FROM '{tmp_path}'").fetchall()[0]

    assert read(bitmap) == (200_000 - len(deleted), sum(range(200_000)) - sum(deleted))
    chance = random.Random(1)
    for _ in range(200):
        place = chance.choice([*range(40), *range(len(bitmap) - 6, len(bitmap))])
        try:
            assert read(bitmap[:place] + chance.randbytes(chance.randrange(3)) + bitmap[place + 1 :])[
                0
            ] == 200_000 - len(deleted)
        except th.FileError as error:
            assert str(tmp_path) in str(error)
