"""Random tables whose keys come from one domain, each table holding them in a type of its own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from . import nested

EPOCH = datetime(1970, 1, 1)
WORDS = ["a", "ab", "b", "é", "twelve bytes", "a long common prefix, one", "a long common prefix, two"]
COLUMN_KINDS = {"k": "key", "j": "int", "v": "int", "s": "text"}


@dataclass
class Domain:
    """Keys as Python values that order and compare as they do in SQL."""

    types: list
    keys: Callable  # From a random generator and a count.
    spellings: Callable = lambda key: [str(key)]
    # SQL that gives a key one form whatever its type and spelling, and that form's text.
    shown: str = "{}"
    text: Callable = str
    quote: str = "'"  # Around a spelling.

    def literal(self, rng, key, sql_type):
        return f"{self.quote}{rng.choice(self.spellings(key))}{self.quote}::{sql_type}"


def nested_domain(shape):
    is_union = isinstance(shape, nested.Union)
    return Domain(
        [shape.type(integer) for integer in ("INTEGER", "INTEGER", "BIGINT")],
        lambda rng, count: sorted({shape.random(rng) for _ in range(count)}),
        lambda key: [shape.sql(key)],
        shown="union_tag({0})::VARCHAR || {0}::VARCHAR" if is_union else "{}",
        text=lambda key: (key[0] if is_union else "") + shape.text(key),
        quote="",
    )


DOMAINS = [
    Domain(
        ["SMALLINT", "INTEGER", "INTEGER", "BIGINT", "BIGINT", "HUGEINT", "DECIMAL(12,2)", "DOUBLE"],
        lambda rng, count: list(range(-2, count - 2)),
        shown="{}::BIGINT",
    ),
    Domain(
        ["TINYINT", "UTINYINT", "UINTEGER", "UBIGINT", "INTEGER"],
        lambda rng, count: list(range(min(count, 128))),
    ),
    Domain(["INTEGER", "BIGINT"], lambda rng, count: [rng.randrange(-(2**31), 2**31) for _ in range(count)]),
    Domain(
        ["BIGINT", "BIGINT", "HUGEINT"],
        lambda rng, count: [-(2**63), 2**63 - 1, *(rng.randrange(-(2**63), 2**63) for _ in range(count))],
    ),
    Domain(
        ["UBIGINT", "HUGEINT"], lambda rng, count: [*range(2**63 - count // 2, 2**63 + count // 2), 2**64 - 1]
    ),
    Domain(
        ["DECIMAL(9,2)", "DECIMAL(25,4)", "FLOAT", "DOUBLE"],
        lambda rng, count: [Decimal(i - 3) / 4 for i in range(count)],
        shown="{}::DECIMAL(12,2)",
        text="{:.2f}".format,
    ),
    # NaN is the largest float and equals itself, so infinity stands for it.
    Domain(
        ["FLOAT", "DOUBLE"],
        lambda rng, count: [0.0, math.inf, -math.inf, *(i - 1.5 for i in range(count))],
        lambda key: {0.0: ["0.0", "-0.0"], math.inf: ["nan"]}.get(key, [str(key)]),
        shown="abs({0}::DOUBLE) * CASE WHEN {0} < 0 THEN -1 ELSE 1 END",
        text=lambda key: "nan" if key == math.inf else str(key),
    ),
    Domain(
        ["VARCHAR"],
        lambda rng, count: ["", *(f"{rng.choice(WORDS)}{i}" for i in range(count))],
        shown="'<' || {} || '>'",
        text="<{}>".format,
    ),
    Domain(
        ["DATE", "TIMESTAMP"],
        lambda rng, count: [EPOCH + timedelta(days=i - 2) for i in range(count)],
        shown="{}::TIMESTAMP",
    ),
    Domain(
        ["INTERVAL"],
        lambda rng, count: list(range(count)),
        lambda days: [f"{days} days", f"{24 * days} hours"],
        shown="TIMESTAMP '1970-01-01' + {}",
        text=lambda days: str(EPOCH + timedelta(days=days)),
    ),
    Domain(["BOOLEAN"], lambda rng, count: [False, True], text=lambda key: str(key).lower()),
    *map(nested_domain, nested.SHAPES),
]


@dataclass
class Table:
    name: str
    key_type: str
    rows: list
    statements: list


def random_table(rng, name, domain, keys, row_count):
    key_type = rng.choice(domain.types)
    null_share = rng.choice([0, 0, 0, 0.1, 0.1, 0.3, 0.3, 0.6, 1])
    shape = rng.choice(["unique", "uniform", "uniform", "skewed", "sorted"])
    if shape == "unique":
        chosen = rng.sample(keys, min(row_count, len(keys)))
    else:
        hot = [rng.choice(keys)] * (len(keys) // 4 + 1 if shape == "skewed" else 0)
        chosen = rng.choices(keys + hot, k=row_count)

    def nullable(value, share):
        return None if rng.random() < share else value

    other_share = rng.choice([0, 0.2])
    rows = [
        (
            nullable(key, null_share),
            nullable(rng.randrange(3), other_share),
            nullable(rng.randrange(-2, 8), other_share),
            nullable(rng.choice(WORDS), other_share),
        )
        for key in (sorted(chosen) if shape == "sorted" else chosen)
    ]

    def values(row):
        key = "NULL" if row[0] is None else domain.literal(rng, row[0], key_type)
        return f"({', '.join([key, *('NULL' if value is None else repr(value) for value in row[1:])])})"

    statements = [f"CREATE OR REPLACE TABLE {name} (k {key_type}, j INTEGER, v INTEGER, s VARCHAR)"]
    if rows:
        statements.append(f"INSERT INTO {name} VALUES {', '.join(map(values, rows))}")
    return Table(name, key_type, rows, statements)
