"""Random Arrow arrays of each flat type, and the types that they have in a result."""

import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

UNCHANGED_TYPES = [
    pa.bool_(),
    *[pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()],
    *[pa.float32(), pa.float64()],
    *[
        pa.decimal128(5, 2),
        pa.decimal128(15, 2),
        pa.decimal128(18, 0),
        pa.decimal128(21, 3),
        pa.decimal128(38, 9),
    ],
    *[pa.date32(), pa.time64("us"), pa.timestamp("us"), pa.timestamp("ns"), pa.timestamp("us", "UTC")],
    *[pa.string(), pa.binary()],
]
RESULT_TYPES = {same: same for same in UNCHANGED_TYPES} | {
    pa.float16(): pa.float32(),
    pa.decimal256(30, 4): pa.decimal128(30, 4),
    pa.time32("ms"): pa.time64("us"),
    pa.timestamp("ms"): pa.timestamp("us"),
    pa.large_string(): pa.string(),
    pa.binary(5): pa.binary(),
}


def random_value(rng: random.Random, arrow_type):
    types = pa.types
    if types.is_boolean(arrow_type):
        return rng.random() < 0.5
    if types.is_integer(arrow_type):
        bits = arrow_type.bit_width
        return rng.getrandbits(bits) - (1 << (bits - 1) if types.is_signed_integer(arrow_type) else 0)
    if types.is_floating(arrow_type):
        return rng.randrange(-2000, 2000) / 8
    if types.is_decimal(arrow_type):
        limit = 10 ** rng.randint(1, arrow_type.precision)
        return Decimal(f"{rng.randrange(1 - limit, limit)}e-{arrow_type.scale}")
    if types.is_date64(arrow_type):
        return rng.randrange(-50_000, 50_000) * 86_400_000
    if types.is_temporal(arrow_type):
        return rng.randrange(80_000) if types.is_time(arrow_type) else rng.randrange(-500_000, 500_000)
    if types.is_fixed_size_binary(arrow_type):
        return rng.randbytes(arrow_type.byte_width)
    size = rng.choice([0, 1, 4, 5, 11, 12, 13, 30, 140])
    return rng.randbytes(size) if "binary" in str(arrow_type) else "".join(rng.choices("abcdefgh é𝄞", k=size))


def random_array(rng: random.Random, arrow_type, rows: int, *, null_share: float, distinct: int = 500):
    """Values and NULLs come both scattered and in long runs."""
    # pyarrow cannot convert to a decimal with an unusual scale, so the digits are drawn without one.
    is_decimal = pa.types.is_decimal(arrow_type)
    drawn = (
        getattr(pa, f"decimal{arrow_type.bit_width}")(arrow_type.precision, 0) if is_decimal else arrow_type
    )
    pool = pa.array([random_value(rng, drawn) for _ in range(distinct)], drawn)
    pool = pool.view(arrow_type) if is_decimal else pool
    indices = []
    while len(indices) < rows:
        repeats = rng.choice([1] * 200 + [20, 300])
        indices += [None if rng.random() < null_share else rng.randrange(distinct)] * repeats
    if "view" in str(arrow_type):
        return pa.array(
            [None if index is None else pool[index].as_py() for index in indices[:rows]], arrow_type
        )
    return pool.take(pa.array(indices[:rows], pa.int32()))


def random_table(rng: random.Random, arrow_types, rows: int, **options):
    """Has the row number in `id`, a number from 0 to 999 in `chance`, and a column of each type."""
    columns = {
        "id": pa.array(range(rows), pa.int64()),
        "chance": pa.array(rng.choices(range(1000), k=rows), pa.int32()),
    }
    for index, arrow_type in enumerate(arrow_types):
        columns[f"c{index}"] = random_array(rng, arrow_type, rows, **options)
    return pa.table(columns)


def assert_same_columns(actual, expected):
    actual.validate(full=True)
    assert actual.column_names == expected.column_names
    for found, wanted in zip(actual.columns, expected.columns, strict=True):
        assert found.equals(wanted), f"the column of type {wanted.type} differs"


def assert_scans_agree(con, source: str, table, result_types=RESULT_TYPES):
    """Reads all of `source`, then ever fewer rows, so that columns are decoded sparsely or not at all."""
    column = pc.field
    filters = {
        "true": column("id") >= 0,
        "chance < 500": column("chance") < 500,
        "chance < 30": column("chance") < 30,
        "chance = 7": column("chance") == 7,
        "id BETWEEN 4090 AND 4200": (column("id") >= 4090) & (column("id") <= 4200),
        "c0 IS NULL": column("c0").is_null(),
    }
    expected = table.cast(pa.schema([(field.name, result_types[field.type]) for field in table.schema]))
    for condition, mask in filters.items():
        actual = con.sql(f"SELECT * FROM {source} WHERE {condition}").to_arrow()
        assert_same_columns(actual, expected.filter(mask))
