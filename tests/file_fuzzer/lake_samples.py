"""Avro files with every type, and a deletion vector with every kind of container."""

import datetime as dt
import random
import struct
import uuid
from decimal import Decimal

import fastavro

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


def write_avro(path, count, codec="null", schema=SCHEMA):
    chance = random.Random(count)
    rows = [{name: chance.choice(values) for name, (_, values) in COLUMNS.items()} for _ in range(count)]
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, codec=codec)
    return rows


def deletion_vector():
    """The deleted positions, and their bitmap."""
    deleted = [3, 9, *range(65536, 131072, 2), *range(131080, 131100)]
    containers = struct.pack("<2H", 3, 9) + b"\x55" * 8192 + struct.pack("<3H", 1, 8, 19)
    headers = struct.pack("<IB6H", 12347 | 2 << 16, 0b100, 0, 1, 1, 32767, 2, 19)
    return deleted, struct.pack("<IQI", 1681511377, 1, 0) + headers + containers
