"""Random writes to a lake table, and to a table in memory that says what it should hold."""

import os
import random

#: How each kind of table is attached, and its properties.
KINDS = {
    "delta": ("delta", "'delta.checkpointInterval' = '3'"),
    "delta with vectors": (
        "delta",
        "'delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '4'",
    ),
    "iceberg": ("iceberg", "'format-version' = '2'"),
    "iceberg 3": ("iceberg", "'format-version' = '3'"),
    "iceberg, rewritten": (
        "iceberg",
        "'write.delete.mode' = 'copy-on-write', 'write.merge.mode' = 'copy-on-write'",
    ),
}
PARTITIONS = {
    "delta": ["", "part", "part, word", "day", "flag, price"],
    "iceberg": [
        "",
        "part, day(at)",
        "bucket(3, id), truncate(2, word)",
        "month(day), bucket(2, word), flag",
        "hour(at), truncate(100, price), word",
        "year(at), truncate(20, id), bucket(2, price)",
    ],
}
#: Pairs of a kind and a seed. The quick run has each partitioning of a format with one of its kinds.
HISTORIES = [
    (kind, seed)
    for number, kind in enumerate(KINDS)
    for seed in range(6)
    if os.environ.get("THRESHER_TEST_FULL") or (seed + number) % (2 if "delta" in kind else 3) == 0
]
COLUMNS = """id BIGINT NOT NULL, part INTEGER, word VARCHAR, "at" TIMESTAMPTZ, day DATE, x DOUBLE,
    price DECIMAL(9, 2), flag BOOLEAN, point STRUCT(a INTEGER, b VARCHAR[]), tags MAP(VARCHAR, BIGINT)"""
WORDS = "['a', 'a b/c=%', 'é', repeat('long ', 20), repeat('long ', 20) || '\U0001f600', NULL]"


def rows(chance):
    first, salt = chance.randrange(-50, 150), chance.randrange(1000)
    return f"""SELECT i AS id, nullif((hash(i + {salt}) % 4)::INTEGER, 3) AS part,
        {WORDS}[1 + (i + {salt + 50}) % 6] AS word,
        TIMESTAMPTZ '1969-12-31 22:00:00.000001+00' + to_minutes(i + {salt % 50}) AS "at",
        DATE '1969-12-31' + (i % 2 * 40)::INTEGER AS day, if(i % 31 = 0, 'nan'::DOUBLE, i / 8) AS x,
        (i % 3 * 0.75)::DECIMAL(9, 2) AS price, nullif(i % 3, 0) = 1 AS flag,
        if(i % 5 = 0, NULL, {{'a': i::INTEGER, 'b': ['x', NULL]}}) AS point, MAP {{'k': i}} AS tags
        FROM range({first}, {first + chance.randrange(1, 40)}) r(i)"""


def condition(chance):
    return chance.choice(
        [
            f"id < {chance.randrange(-50, 50)}",
            f"id % 7 = {chance.randrange(7)}",
            "part = 1",
            "word LIKE 'long%'",
        ]
    )


def statement(chance, step):
    """With TARGET in the place of the table."""
    return chance.choice(
        [
            f"INSERT INTO TARGET BY NAME {rows(chance)}",
            f"INSERT INTO TARGET BY NAME {rows(chance)}",
            f"DELETE FROM TARGET WHERE {condition(chance)}",
            f"UPDATE TARGET SET part = id % 2, x = x + 1 WHERE {condition(chance)}",
            f"""MERGE INTO TARGET t USING ({rows(chance)}) s ON t.id = s.id
                WHEN MATCHED AND s.id % 3 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET word = s.word
                WHEN NOT MATCHED THEN INSERT BY NAME""",
            chance.choice([f"ALTER TABLE TARGET ADD COLUMN c{step} BIGINT", "OPTIMIZE TARGET"]),
            f"INSERT OVERWRITE TARGET BY NAME {rows(chance)}" if step % 3 == 0 else "OPTIMIZE TARGET",
        ]
    )


def apply(con, table, sql):
    """Runs the statement on the lake's table and on `model`."""
    count = con.execute(sql.replace("TARGET", table)).fetchall()
    if sql.startswith("INSERT OVERWRITE"):
        con.execute("DELETE FROM model")
    if not sql.startswith("OPTIMIZE"):
        assert count == con.execute(sql.replace("OVERWRITE", "INTO").replace("TARGET", "model")).fetchall(), (
            sql
        )


def history(con, table, kind, seed, steps=12):
    """Makes the table in an attached lake, and `model`, and yields after each change to both."""
    chance = random.Random(f"{kind} {seed}")
    format, properties = KINDS[kind]
    keys = PARTITIONS[format][seed % len(PARTITIONS[format])]
    con.execute(f"CREATE OR REPLACE TEMP TABLE model ({COLUMNS})")
    con.execute(f"CREATE TABLE {table} ({COLUMNS}) {keys and f'PARTITIONED BY ({keys})'} WITH ({properties})")
    for step in range(steps):
        apply(con, table, statement(chance, step) if step > 1 else f"INSERT INTO TARGET {rows(chance)}")
        yield chance


def texts(con, source, where="true"):
    return con.sql(f"SELECT t::VARCHAR FROM (FROM {source}) t WHERE {where} ORDER BY 1").fetchall()


def assert_same_as_model(con, rows):
    """`rows` is an Arrow table, as another library has read it."""
    con.register("theirs", rows)
    con.execute(
        "CREATE OR REPLACE TEMP TABLE converted AS FROM model LIMIT 0; INSERT INTO converted FROM theirs"
    )
    assert texts(con, "converted") == texts(con, "model")
