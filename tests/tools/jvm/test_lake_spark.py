"""Spark reads our tables and we read Spark's, in folders and through Iceberg's own REST catalog."""

import os
import random
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet
import pytest
from pyiceberg.catalog.rest import RestCatalog

import thresher as th
from tests.lake_histories import KINDS, assert_same_as_model, history, rows, texts

JVM = Path(__file__).resolve().parent
SPARK_KINDS = {
    "delta": ("delta", "'delta.checkpointInterval' = '3'"),
    "delta, mapped by name": (
        "delta",
        "'delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = 'true'",
    ),
    "delta, mapped by id": (
        "delta",
        """'delta.columnMapping.mode' = 'id', 'delta.enableDeletionVectors' = 'true',
        'delta.checkpointPolicy' = 'v2', 'delta.checkpointInterval' = '3',
        'delta.enableTypeWidening' = 'true'""",
    ),
    **{
        f"iceberg {version}": (
            "iceberg",
            f"'format-version' = '{version}', "
            + ", ".join(f"'write.{each}.mode' = 'merge-on-read'" for each in ("delete", "update", "merge")),
        )
        for version in (2, 3)
    },
}


def jars(profile):
    folder = JVM.parents[2] / "build" / "servers" / f"{profile}-jars"
    if not folder.exists():
        copying = ["dependency:copy-dependencies", f"-DoutputDirectory={folder}.partial"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", f"-P{profile}", *copying], cwd=JVM, check=True)
        folder.with_suffix(".partial").rename(folder)
    return folder


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    command = [
        "java",
        "-cp",
        jars("catalog") / "*",
        JVM / "Catalog.java",
        tmp_path_factory.mktemp("warehouse"),
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as server:
        server.url = server.stdout.readline().strip()
        yield server


@pytest.fixture(scope="module")
def spark(catalog, tmp_path_factory):
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    wanted = [path for path in jars("spark").iterdir() if path.name.startswith(("delta", "iceberg", "unity"))]
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraClassPath": ":".join(map(str, wanted)),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.shuffle.partitions": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "rest",
        "spark.sql.catalog.lake.uri": catalog.url,
        "spark.sql.catalog.lake.io-impl": "org.apache.iceberg.hadoop.HadoopFileIO",
        "spark.sql.catalog.lake.cache-enabled": "false",
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        yield session


class Table:
    """One table, under our name for it and under Spark's."""

    def __init__(self, format, folder, catalog):
        self.con = th.connect()
        if format == "delta":
            self.con.execute(f"ATTACH '{folder}' AS lake (TYPE delta)")
            self.ours, self.sparks = "lake.t", f"delta.`{folder}/t`"
        else:
            self.con.execute(f"ATTACH '' AS lake (TYPE iceberg, ENDPOINT '{catalog.url}')")
            self.con.execute(f"CREATE SCHEMA lake.{folder.name}")
            self.ours = self.sparks = f"lake.{folder.name}.t"


def collected(frame):
    with TemporaryDirectory() as folder:
        frame.write.parquet(folder, mode="overwrite")
        return pyarrow.parquet.read_table(folder)


def assert_same(con, source, frame, chance):
    """We read the rows that Spark does, whatever a filter lets us prune."""
    con.register("theirs", collected(frame))
    tests = [
        "true",
        "part IS NULL",
        "word LIKE 'long%'",
        "price = 0.75",
        "day > '1970-01-01'",
        "point.a > 40",
    ]
    for test in [*tests, f"id = {chance.randrange(100)}", "\"at\" < '1970-01-01 00:00:00+00'"]:
        assert texts(con, source, test) == texts(con, "theirs", test), test
    assert con.sql(f"SELECT count(*) FROM {source}").item() == len(con.table("theirs"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [1, 3, 4, 5])
def test_spark_reads_our_histories(spark, catalog, tmp_path, kind, seed):
    table = Table(KINDS[kind][0], tmp_path, catalog)
    for step, _ in enumerate(history(table.con, table.ours, kind, seed)):
        if step % 4 == 3:
            assert_same_as_model(table.con, collected(spark.table(table.sparks)))
    for where in ("id = 17", "id > 60", "word = 'é'", "word > 'long'", "day = '1969-12-31'", "price = 0.75"):
        expected = table.con.sql(f"SELECT count(*) FROM model WHERE {where}").item()
        assert spark.table(table.sparks).where(where).count() == expected


@pytest.mark.parametrize("kind", SPARK_KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_we_read_sparks_histories_and_join_in(spark, catalog, tmp_path, kind, seed):
    chance = random.Random(f"{kind} {seed}")
    format, properties = SPARK_KINDS[kind]
    table = Table(format, tmp_path, catalog)
    con, name = table.con, table.sparks

    def new_rows():
        con.sql(rows(chance)).write_parquet(path := tmp_path / f"{chance.random()}.parquet")
        return f"parquet.`{path}`"

    keys = {"delta": ["", "part, day"], "iceberg": ["", "bucket(2, id), days(at)"]}[format][seed]
    options = f"{keys and f'PARTITIONED BY ({keys})'} TBLPROPERTIES ({properties})"
    spark.sql(f"CREATE TABLE {name} USING {format} {options} AS SELECT * FROM {new_rows()}")
    columns = ", ".join(spark.table(name).columns)
    changes = [f"INSERT INTO {name} ({columns}) SELECT * FROM {new_rows()}" for _ in range(3)]
    changes += [f"DELETE FROM {name} WHERE id % 5 = {n}" for n in range(2)]
    changes += [
        f"UPDATE {name} SET word = 'new' WHERE id % 3 = 0",
        f"ALTER TABLE {name} ADD COLUMN extra INT",
    ]
    if kind != "delta":
        changes += [f"ALTER TABLE {name} ADD COLUMN point.c INT FIRST"]
    if kind == "delta, mapped by id" or format == "iceberg":
        changes += [
            f"ALTER TABLE {name} ALTER COLUMN {each}"
            for each in ("point.a TYPE BIGINT", "price TYPE DECIMAL(20, 2)")
        ]
    if format == "iceberg":
        changes += [f"ALTER TABLE {name} ADD PARTITION FIELD part"]
    chance.shuffle(changes)
    # An insert no longer fits once `point` has another field.
    changes.sort(key=lambda sql: "point.c" in sql)
    if kind != "delta":
        changes += [
            f"ALTER TABLE {name} RENAME COLUMN point.b TO renamed",
            f"ALTER TABLE {name} DROP COLUMN x",
        ]
    for sql in changes:
        spark.sql(sql)
    number = "version" if format == "delta" else "snapshot_id"
    for (version,) in con.sql(f"SELECT {number} FROM {format}_snapshots('{table.ours}')").fetchall():
        frame = spark.sql(f"SELECT * FROM {name} VERSION AS OF {version}")
        assert_same(con, f"{table.ours} AT (VERSION => {version})", frame, chance)

    con.execute(f"CREATE TABLE model AS FROM {table.ours}")
    for sql in [
        "DELETE FROM {} WHERE id % 7 = 1",
        "UPDATE {} SET part = 2, extra = 1 WHERE id % 4 = 0",
        "INSERT INTO {0} SELECT * REPLACE (id + 1000 AS id) FROM {0}",
    ]:
        con.execute(f"{sql.format(table.ours)}; {sql.format('model')}")
    for engine, target in [(spark.sql, name), (con.execute, "model")]:
        engine(f"DELETE FROM {target} WHERE id % 7 = 2")
    assert_same_as_model(con, collected(spark.table(name)))
    assert_same(con, table.ours, spark.table(name), chance)


@pytest.mark.parametrize("version", [2, 3])
def test_equality_deletes(spark, catalog, tmp_path, version):
    chance = random.Random(version)
    table = Table("iceberg", tmp_path, catalog)
    con, name = table.con, table.ours
    con.execute(f"CREATE TABLE {name} WITH ('format-version' = '{version}') AS {rows(chance)}")
    for step, keys in enumerate(["0", "NULL 7", "1", "2 NULL"]):
        con.execute(f"INSERT INTO {name} {rows(chance)}")
        print(name.removeprefix("lake."), "part", keys, file=catalog.stdin)
        assert catalog.stdout.readline() == "deleted\n"
        con.execute(f"INSERT INTO {name} {rows(chance)}")
        assert_same(con, name, spark.table(name), chance)
        con.execute(f"CREATE OR REPLACE TABLE model AS FROM {name}")
        if step == 1:
            spark.sql(f"ALTER TABLE {name} ADD PARTITION FIELD flag")
        for target in (name, "model"):
            con.execute(f"UPDATE {target} SET part = 0 WHERE id % 4 = {step}")
        if step >= 2:
            con.execute(f"OPTIMIZE {name}")
        assert_same_as_model(con, collected(spark.table(name)))


@pytest.mark.parametrize("format", ["delta", "iceberg"])
def test_variants_and_timestamps_without_a_zone(spark, catalog, tmp_path, format):
    table = Table(format, tmp_path, catalog)
    options = "TBLPROPERTIES ('format-version' = '3')" if format == "iceberg" else ""
    spark.sql(f"CREATE TABLE {table.sparks} (v VARIANT, t TIMESTAMP_NTZ) USING {format} {options}")
    values = """parse_json('{"a":[1,"x"]}'), to_timestamp_ntz('2024-01-02')"""
    spark.sql(f"INSERT INTO {table.sparks} VALUES ({values})")
    table.con.execute(f"INSERT INTO {table.ours} SELECT {{'b': true}}::VARIANT, '2025-01-02 03:04'")
    expected = [('{"a":[1,"x"]}', "2024-01-02 00:00:00"), ('{"b":true}', "2025-01-02 03:04:00")]
    assert table.con.sql(f"SELECT v::JSON, t::VARCHAR FROM {table.ours} ORDER BY t").fetchall() == expected
    sparks = spark.sql(f"SELECT to_json(v), string(t) FROM {table.sparks} ORDER BY t")
    assert [tuple(row) for row in sparks.collect()] == expected


def test_the_catalog_names_and_drops(catalog, tmp_path):
    con, schema = Table("iceberg", tmp_path, catalog).con, f"lake.{tmp_path.name}"
    con.execute(f'CREATE TABLE {schema}."a b" AS SELECT 1 AS n; USE {schema}')
    assert con.sql("SHOW TABLES").fetchall() == [("a b",)]
    assert RestCatalog("test", uri=catalog.url).load_table((tmp_path.name, "a b")).scan().to_arrow()[
        "n"
    ].to_pylist() == [1]
    with pytest.raises(th.CatalogError, match="not empty"):
        con.execute(f"DROP SCHEMA {schema}")
    with pytest.raises(th.ConversionError):
        con.execute("CREATE TABLE failed AS SELECT ('x' || n)::INTEGER FROM \"a b\"")
    con.execute(f'DROP TABLE "a b"; DROP TABLE IF EXISTS "a b"; USE memory; DROP SCHEMA {schema}')
    assert (tmp_path.name,) not in RestCatalog("test", uri=catalog.url).list_namespaces()
