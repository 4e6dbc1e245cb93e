"""Random tables, with NULLs, repeated values and the extremes of each type."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    sql: str
    kind: str  # Types of one kind can stand for each other in an expression.
    values: list
    extremes: list


def integer(sql, low, high):
    return Type(sql, "int", list(range(max(low, -3), 8)), [low, low + 1, high - 1, high])


WORDS = [
    "",
    "a",
    "A",
    "ab",
    "b",
    " b ",
    "a_c",
    "10",
    "é",
    "a long common prefix, one",
    "a long common prefix, two",
]
DAYS = ["1969-12-31", "1970-01-01", "2020-01-31", "2020-02-29", "2020-03-01", "2021-01-01"]
TYPES = [
    integer("TINYINT", -(2**7), 2**7 - 1),
    integer("SMALLINT", -(2**15), 2**15 - 1),
    *[integer("INTEGER", -(2**31), 2**31 - 1)] * 2,
    integer("BIGINT", -(2**63), 2**63 - 1),
    integer("HUGEINT", -(2**100), 2**100),
    integer("UINTEGER", 0, 2**32 - 1),
    Type("DECIMAL(9,2)", "decimal", [-2.5, -0.01, 0, 0.5, 1, 1.25, 7.75], ["9999999.99", "-9999999.99"]),
    Type("DECIMAL(22,3)", "decimal", [-1.5, 0, 0.001, 1, 2.5, 3.125], ["9" * 19 + ".999"]),
    Type("DOUBLE", "double", [-2.5, "-0.0", 0, 0.25, 1, 1.5, 3], ["nan", "inf", "-inf", 1e300, 5e-324]),
    *[Type("VARCHAR", "text", WORDS, ["日本語", "🙂", "%", "x" * 300])] * 2,
    Type("BOOLEAN", "bool", [True, False], []),
    Type("DATE", "date", DAYS, ["0002-01-01", "9990-12-31"]),
    Type("TIMESTAMP", "timestamp", [*DAYS[:3], "1969-12-31 23:59:59.999999", "2020-02-29 12:30:00"], []),
    Type("INTEGER[]", "list", ["[]", "[1]", "[1, 2]", "[2, 1]", "[NULL]", "[1, NULL, 3]"], []),
]
KINDS = sorted({each.kind for each in TYPES})


def literal(rng, sql_type, extreme_share=0.0):
    is_extreme = sql_type.extremes and rng.random() < extreme_share
    return f"'{rng.choice(sql_type.extremes if is_extreme else sql_type.values)}'"


@dataclass
class Table:
    name: str
    kinds: dict  # By column. `id` is unique.
    statements: list


def random_table(rng, name, row_count, extreme_share):
    types = {"k": TYPES[2]} | {f"{name}{i}": rng.choice(TYPES) for i in range(rng.randint(3, 6))}
    null_shares = {column: rng.choice([0, 0, 0.1, 0.2, 0.2, 0.5, 0.9]) for column in types}

    def cell(column):
        return "NULL" if rng.random() < null_shares[column] else literal(rng, types[column], extreme_share)

    rows = [
        f"({', '.join([str(row), *map(cell, types)])})" for row in rng.sample(range(row_count), row_count)
    ]
    columns = ", ".join(f"{column} {each.sql}" for column, each in types.items())
    statements = [f"CREATE OR REPLACE TABLE {name} (id INTEGER, {columns})"]
    if rows:
        statements.append(f"INSERT INTO {name} VALUES {', '.join(rows)}")
    return Table(name, {"id": "int"} | {column: each.kind for column, each in types.items()}, statements)
