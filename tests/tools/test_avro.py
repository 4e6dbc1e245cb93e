"""Files by fastavro."""

import datetime as dt
import random
import uuid
from decimal import Decimal

import fastavro
import pytest

import thresher as th

POINT = {"type": "record", "name": "point", "fields": [{"name": "x", "type": ["null", "double"]}]}
COLUMNS = {
    "flag": ("boolean", [True, False]),
    "small": ("int", [-(2**31), 7]),
    "large": (["long", "null"], [2**63 - 1, None]),
    "single": ("float", [0.5, -2.0]),
    "text": (["null", "string"], ["a text of over twelve bytes é", None, ""]),
    "bytes": ("bytes", [b"\xff\x00"]),
    "fixed": ({"type": "fixed", "name": "two", "size": 2}, [b"ab"]),
    "suit": ({"type": "enum", "name": "suit", "symbols": ["hearts", "clubs"]}, ["clubs", "hearts"]),
    "day": ({"type": "int", "logicalType": "date"}, [dt.date(1969, 12, 31)]),
    "clock": ({"type": "int", "logicalType": "time-millis"}, [dt.time(1, 2, 3, 4000)]),
    "instant": (
        {"type": "long", "logicalType": "timestamp-millis"},
        [dt.datetime(2024, 1, 2, tzinfo=dt.UTC)],
    ),
    "local": (
        {"type": "long", "logicalType": "local-timestamp-micros"},
        [dt.datetime(2024, 1, 2, 3, 4, 5, 6)],
    ),
    "money": (
        {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2},
        [Decimal("-1.28"), Decimal("1e17")],
    ),
    "key": ("string", [str(uuid.UUID(int=5))]),
    "origin": (["null", POINT], [None, {"x": 1.5}, {"x": None}]),
    "path": (
        ["null", {"type": "array", "items": ["null", "point"]}],
        [None, [], [{"x": 2.0}, None, {"x": 3.0}]],
    ),
    "tags": ({"type": "map", "values": "long"}, [{}, {"a": 1, "b": 2}]),
    "either": (["null", "long", "string"], [1, "one", None]),
}
SCHEMA = {
    "type": "record",
    "name": "row",
    "fields": [{"name": name, "type": kind} for name, (kind, _) in COLUMNS.items()],
}


def write(path, count, codec="null", schema=SCHEMA):
    chance = random.Random(count)
    rows = [{name: chance.choice(values) for name, (_, values) in COLUMNS.items()} for _ in range(count)]
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, codec=codec)
    return rows


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard"])
def test_values(tmp_path, codec):
    rows = write(tmp_path / "a.avro", 8000, codec)
    assert th.sql(f"FROM '{tmp_path}/a.avro'").to_dicts() == rows
    picked = th.sql(f"SELECT either FROM read_avro('{tmp_path}/*.avro') WHERE flag").fetchall()
    assert picked == [(row["either"],) for row in rows if row["flag"]]


def test_what_is_not_supported(tmp_path):
    write(tmp_path / "a.avro", 1, "bzip2")
    with pytest.raises(th.NotSupportedError, match="bzip2"):
        th.sql(f"FROM '{tmp_path}/a.avro'")
    write(
        tmp_path / "a.avro",
        0,
        schema={"type": "record", "name": "node", "fields": [{"name": "next", "type": ["null", "node"]}]},
    )
    with pytest.raises(th.NotSupportedError, match="node, which contains itself"):
        th.sql(f"FROM '{tmp_path}/a.avro'")


@pytest.mark.parametrize("codec", ["null", "deflate"])
def test_damage_is_an_error_or_rows(tmp_path, codec):
    path = tmp_path / "a.avro"
    write(path, 30, codec)
    whole = path.read_bytes()
    chance = random.Random(1)
    failures = 0
    for _ in range(1000):
        place = chance.randrange(len(whole))
        path.write_bytes(whole[:place] + chance.randbytes(chance.randrange(3)) + whole[place + 1 :])
        try:
            th.sql(f"SELECT max(t::VARCHAR) FROM '{path}' t").fetchall()
        except th.Error as error:
            assert not isinstance(error, th.InternalError)
            failures += 1
    assert failures > 500
