"""Every Arrow type and layout, with logical values to put in them and a plain way to read them back."""

from __future__ import annotations

import math
from bisect import bisect_right
from decimal import Decimal
from itertools import accumulate, groupby
from random import Random
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import types as pt

DAY = 86_400 * 10**9
TICK = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
LISTS = (pa.ListType, pa.LargeListType, pa.ListViewType, pa.FixedSizeListType)


def union(mode: str, codes: list[int] | None = None, **children: pa.DataType) -> pa.DataType:
    return pa.union([pa.field(*child) for child in children.items()], mode, codes)


INT, STR = pa.int32(), pa.string()
DICT, RUNS = pa.dictionary(INT, STR), pa.run_end_encoded(INT, STR)
STRUCT = pa.struct({"a": INT, "b": STR})
PLAIN = """bool_ int8 int16 int32 int64 uint64 float16 float32 float64 date32 date64
    month_day_nano_interval string large_string string_view binary binary_view null uuid"""
LAYOUTS: dict[str, pa.DataType] = {
    **{name.rstrip("_"): getattr(pa, name)() for name in PLAIN.split()},
    "fixed_size_binary": pa.binary(5),
    "decimal32": pa.decimal32(9, 2),
    "decimal64": pa.decimal64(18, 4),
    "decimal128": pa.decimal128(38, 6),
    "decimal256": pa.decimal256(60, 6),
    "time32_ms": pa.time32("ms"),
    "time64_ns": pa.time64("ns"),
    "timestamp_s": pa.timestamp("s"),
    "timestamp_ns": pa.timestamp("ns"),
    "timestamp_tz": pa.timestamp("us", "America/New_York"),
    "duration_ns": pa.duration("ns"),
    "dictionary": DICT,
    "run_end": RUNS,
    "list": pa.list_(INT),
    "large_list": pa.large_list(INT),
    "list_view": pa.list_view(INT),
    "fixed_size_list": pa.list_(INT, 2),
    "struct": STRUCT,
    "map": pa.map_(STR, INT),
    "list_of_struct": pa.list_(STRUCT),
    "sparse_union": union("sparse", i=INT, s=STR),
    "dense_union": union("dense", i=INT, s=STR),
    "union_type_ids": union("sparse", [7, 3], i=INT, s=STR),
    "union_same_type": union("sparse", a=INT, b=INT),
    "union_of_dictionary": union("sparse", d=DICT, i=INT),
    "union_of_run_end": union("sparse", r=RUNS, i=INT),
    "union_of_union": union("sparse", u=union("sparse", i=INT, s=STR), i=INT),
}


class Temporal(NamedTuple):
    """A date, time, timestamp, duration or interval, independent of its unit."""

    kind: str
    nanos: int
    months: int = 0
    days: int = 0


def clock(t: pa.DataType) -> tuple[str, int]:
    """The kind of a temporal type and the nanoseconds in one stored unit."""
    if pt.is_date(t):
        return "local", DAY if pt.is_date32(t) else TICK["ms"]
    if pt.is_timestamp(t):
        return "instant" if t.tz else "local", TICK[t.unit]
    return "time" if pt.is_time(t) else "span", TICK[t.unit]


def pool(t: pa.DataType, rng: Random) -> list[Any]:
    """Non-null logical values of a type; the 2nd and 4th are near misses of other ones."""
    if pt.is_null(t) or pt.is_boolean(t):
        return [] if pt.is_null(t) else [False, True]
    if pt.is_integer(t):
        low = -(2 ** (t.bit_width - 1)) if pt.is_signed_integer(t) else 0
        high = low + 2**t.bit_width - 1
        return [0, 1, high, high - 1, low, low + 1, *(rng.randint(low, high) for _ in range(6))]
    if pt.is_floating(t):
        epsilon = 2.0 ** -{16: 10, 32: 23, 64: 52}[t.bit_width]
        edges = [0.0, -0.0, 1.0, 1 + epsilon, math.nan, -math.nan, math.inf, -math.inf]
        return edges + [n / 4 for n in rng.sample(range(-999, 999), 4)]
    if pt.is_decimal(t):
        top = 10**t.precision - 1
        digits = [1, 1 + 2 ** (t.bit_width // 2), top, top - 1, 0, -1, -top]
        digits += [rng.randint(-top, top) for _ in range(4)]
        return [Decimal(f"{n}e-{t.scale}") for n in digits]
    if pt.is_interval(t):  # No pair such as 1 month and 30 days, which some engines equate.
        parts = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1000, 0, 0), (-1000, -1, -1)]
        return [Temporal("span", *p) for p in parts + [(0, n, 2) for n in rng.sample(range(99), 4)]]
    if pt.is_temporal(t):
        kind, step = clock(t)[0], DAY if pt.is_date(t) else clock(t)[1]
        top = (DAY if kind == "time" else 36_500 * DAY) // step - 1
        low = 0 if kind == "time" else -top
        steps = [0, 1, top, top - 1, low, *(rng.randint(low, top) for _ in range(6))]
        return [Temporal(kind, n * step) for n in steps]
    if pt.is_dictionary(t) or pt.is_run_end_encoded(t):
        return pool(t.value_type, rng)
    if pt.is_union(t):  # Seeded alike, so that children of one type hold the same values.
        seed = rng.random()
        return [(f.name, v) for f in t for v in pool(f.type, Random(seed))]
    if pt.is_struct(t):
        first, second = (pool(f.type, rng) for f in t)
        return [(a, b) for a in (None, first[0], first[-1]) for b in (None, second[0], second[-1])]
    if pt.is_map(t):  # Entries are in key order, so whether order counts does not matter.
        items = [None, 0, *rng.sample(range(1, 99), 2)]
        return [(), *((("a", v), *rest) for v in items for rest in ((), (("b", 1),)))]
    if isinstance(t, LISTS):
        a, b, *_, c = pool(t.value_type, rng)
        pairs = [(None, None), (a, None), (None, a), (a, a), (a, b), (b, a), (a, c), (c, b)]
        return pairs if pt.is_fixed_size_list(t) else [(), (None,), (a,), (a, b, c), *pairs]
    if t == pa.uuid() or pt.is_fixed_size_binary(t):
        size = t.bit_width // 8
        raw = [bytes(size), bytes(size - 1) + b"\1", b"\x7f" * size, b"\x80" * size, b"\xff" * size]
        return raw + [rng.randbytes(size) for _ in range(6)]
    words = ["a", "a\0", "twelve bytes+", "twelve bytes-", "twelve bytes", "", "A", "a "]
    words += ["\xe9", "e\u0301", "\U0001f600", *(rng.randbytes(n).hex() for n in (2, 5, 20))]
    is_binary = t in (pa.binary(), pa.binary_view())
    return [*(w.encode() for w in words), b"\xff\xfe", b"\xff"] if is_binary else words


def encode(t: pa.DataType, values: list[Any], rng: Random) -> pa.Array:
    """Lay out logical values as an array, using the freedom that the Arrow format allows."""
    nulls = pa.array([v is None for v in values])
    present = [v for v in values if v is not None]
    if pt.is_dictionary(t):  # Every entry, null included, is there twice; indices can be null too.
        entries = [*dict.fromkeys(present), None] * 2
        rng.shuffle(entries)
        slots = [[i for i, e in enumerate(entries) if e == v] + [None] * (v is None) for v in values]
        indices = pa.array([rng.choice(s) for s in slots], t.index_type)
        return pa.DictionaryArray.from_arrays(indices, encode(t.value_type, entries, rng))
    if pt.is_run_end_encoded(t):
        runs = [(v, len(list(run))) for v, run in groupby(values)]
        ends = pa.array(accumulate(n for _, n in runs), t.run_end_type)
        heads = encode(t.value_type, [v for v, _ in runs], rng)
        return pa.RunEndEncodedArray.from_arrays(ends, heads)
    if pt.is_union(t):  # Nulls go under the first tag; unselected sparse slots hold decoys.
        names = [f.name for f in t]
        rows = [v or (names[0], None) for v in values]
        tags = pa.array([t.type_codes[names.index(tag)] for tag, _ in rows], pa.int8())
        own = {name: [v for tag, v in rows if tag == name] for name in names}
        if t.mode == "dense":
            offsets = [sum(r[0] == tag for r in rows[:i]) for i, (tag, _) in enumerate(rows)]
            kids = [encode(f.type, own[f.name], rng) for f in t]
            return pa.UnionArray.from_dense(tags, pa.array(offsets, INT), kids, names, t.type_codes)
        columns = {n: [v if tag == n else rng.choice(own[n]) for tag, v in rows] for n in names}
        kids = [encode(f.type, columns[f.name], rng) for f in t]
        return pa.UnionArray.from_sparse(tags, kids, names, t.type_codes)
    if pt.is_struct(t) or pt.is_fixed_size_list(t):  # Decoys lie under the null rows.
        rows = [v or rng.choice(present) for v in values]
        if pt.is_struct(t):
            kids = [encode(f.type, [row[i] for row in rows], rng) for i, f in enumerate(t)]
            return pa.StructArray.from_arrays(kids, fields=list(t), mask=nulls)
        items = encode(t.value_type, [item for row in rows for item in row], rng)
        return pa.FixedSizeListArray.from_arrays(items, type=t, mask=nulls)
    if pt.is_list_view(t):  # Views are out of order, and equal rows may share their items.
        stored = [*dict.fromkeys(present)] * 2
        starts = [0, *accumulate(map(len, stored))]
        picks = [[starts[i] for i, s in enumerate(stored) if s == v] or [0] for v in values]
        items = encode(t.value_type, [item for row in stored for item in row], rng)
        offsets, sizes = [rng.choice(p) for p in picks], [len(v or ()) for v in values]
        return pa.ListViewArray.from_arrays(offsets, sizes, items, mask=nulls)
    if pt.is_interval(t):
        return pa.array([v and (v.months, v.days, v.nanos) for v in values], t)
    if pt.is_temporal(t):
        return pa.array([v and v.nanos // clock(t)[1] for v in values], f"int{t.bit_width}").view(t)
    if pt.is_float16(t):
        return pa.array(values, pa.float32()).cast(t)
    if t == pa.uuid():
        return pa.ExtensionArray.from_storage(t, pa.array(values, t.storage_type))
    return pa.array(values, t)


def decode(array: pa.Array | pa.ChunkedArray) -> list[Any]:
    """The logical values of an array, whatever its encoding."""
    t, size = array.type, len(array)
    if isinstance(array, pa.ChunkedArray):
        return [v for chunk in array.chunks if len(chunk) for v in decode(chunk)]
    if isinstance(t, pa.BaseExtensionType):
        return decode(array.storage)
    if pt.is_dictionary(t):
        entries = decode(array.dictionary)
        return [None if i is None else entries[i] for i in array.indices.to_pylist()]
    if pt.is_run_end_encoded(t):
        heads, ends = decode(array.values), array.run_ends.to_pylist()
        return [heads[bisect_right(ends, array.offset + i)] for i in range(size)]
    if pt.is_union(t):  # From the buffers, because pyarrow's accessors misread a sliced union.
        buffers, rows = array.buffers(), slice(array.offset, array.offset + size)
        slots = memoryview(buffers[2]).cast("i")[rows] if t.mode == "dense" else range(size)
        kids = [decode(array.field(i)) for i in range(t.num_fields)]
        picks = zip(map(t.type_codes.index, bytes(buffers[1])[rows]), slots, strict=True)
        return [None if kids[k][i] is None else (t[k].name, kids[k][i]) for k, i in picks]
    if pt.is_struct(t):
        fields = zip(*map(decode, array.flatten()), strict=True)
        return [row if s.is_valid else None for s, row in zip(array, fields, strict=True)]
    if pt.is_nested(t):
        return [tuple(decode(s.values)) if s.is_valid else None for s in array]
    if pt.is_interval(t):
        return [v and Temporal("span", v.nanoseconds, v.months, v.days) for v in array.to_pylist()]
    if pt.is_temporal(t):
        kind, tick = clock(t)
        return [Temporal(kind, s.value * tick) if s.is_valid else None for s in array]
    return [comparable(v) for v in (array.cast("f8") if pt.is_floating(t) else array).to_pylist()]


def comparable(value: Any) -> Any:
    """Make NaN equal to itself. Python already has -0.0 equal to 0.0."""
    return "NaN" if isinstance(value, float) and math.isnan(value) else value
