"""Random nested expressions over columns with NULLs, as values and as filters, against DuckDB."""

import datetime
import os
import random
import re
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CASES = 5000 if os.environ.get("THRESHER_TEST_FULL") else 120
ROWS = 2500

#: For each type, its leaves and then the forms that give it. {type} stands for any expression of that type.
GRAMMAR = {
    "bool": (
        ["b", "b", "true", "false", "NULL::BOOLEAN", "(i > j)", "(s = 'ab')"],
        [
            *["{bool} AND {bool}", "{bool} OR {bool}", "NOT {bool}"] * 3,
            "{bool} AND {bool} AND {bool}",
            "{bool} OR {bool} OR {bool}",
            *(
                f"{{{kind}}} {test} {{{kind}}}"
                for kind in ["int", "decimal", "text", "date"]
                for test in ["=", "<", ">="]
            ),
            "{int} <> {decimal}",
            "{int} IS DISTINCT FROM {int}",
            "{bool} IS NULL",
            "{text} IS NOT NULL",
            "{int} BETWEEN {int} AND {int}",
            "{int} IN (1, 2, {int})",
            "{int} NOT IN (0, 3, -7)",
            "{text} IN ('a', 'ab', NULL)",
            "{text} LIKE 'a%'",
            "{text} NOT LIKE '%b_%a'",
            "{double} < {double}",
        ],
    ),
    "int": (
        ["i", "j", "big", "0", "3", "-7", "NULL::INTEGER"],
        [
            *["{int} + {int}", "{int} - {int}", "{int} * {int}", "{int} % 5", "- {int}", "abs({int})"],
            *[
                "length({text})",
                "month({date})",
                "{decimal}::BIGINT",
                "{bool}::INTEGER",
                "nullif({int}, {int})",
            ],
            "TRY_CAST({text} AS INTEGER)",
            "CASE WHEN j <> 0 THEN {int} // j END",
            "CASE WHEN s IN ('1', '-20') THEN s::INTEGER ELSE {int} END",
        ],
    ),
    "decimal": (
        ["price", "wide", "1.5", "-0.25"],
        ["{decimal} + {decimal}", "{decimal} - {int}", "{decimal} * price", "round({decimal}, 1)"],
    ),
    "double": (["x", "0.5e0"], ["{double} + {double}", "{double} * 2", "{int} / 4", "floor({double})"]),
    "text": (
        ["s", "s", "'ab'", "''"],
        [
            "{text} || {text}",
            "upper({text})",
            "substring({text}, 2, 14)",
            "{int}::VARCHAR",
            "concat({text}, {date})",
        ],
    ),
    "date": (["d", "DATE '2024-02-29'"], ["{date} + j", "({date} + INTERVAL 1 MONTH)::DATE"]),
}
FORMS_OF_ANY_TYPE = [
    "CASE WHEN {bool} THEN {same} ELSE {same} END",
    "CASE WHEN {bool} THEN {same} WHEN {bool} THEN {same} END",
    "coalesce({same}, {same})",
    "greatest({same}, {same})",
]


def random_expression(rng, kind, depth):
    leaves, forms = GRAMMAR[kind]
    if depth == 0 or rng.random() < 0.15:
        return f"({rng.choice(leaves)})"
    form = rng.choice(FORMS_OF_ANY_TYPE if rng.random() < 0.25 else forms).replace("{same}", f"{{{kind}}}")
    return "(" + re.sub(r"\{(\w+)\}", lambda hole: random_expression(rng, hole[1], depth - 1), form) + ")"


@pytest.fixture(scope="module")
def table():
    rng = random.Random(1)

    def column(values, arrow_type):
        return pa.array(
            [None if rng.random() < 0.15 else rng.choice(values) for _ in range(ROWS)], arrow_type
        )

    days = [datetime.date(2024, 1, 25) + datetime.timedelta(n) for n in range(40)]
    return pa.table(
        {
            "id": range(ROWS),
            "b": column([True, False], pa.bool_()),
            "i": column(range(-9, 10), pa.int32()),
            "j": column(range(-2, 4), pa.int16()),
            "big": column(range(-5000, 5000), pa.int64()),
            "price": column([Decimal(n) / 4 for n in range(-40, 40)], pa.decimal128(9, 2)),
            "wide": column([Decimal(n) / 8 for n in range(-40, 40)], pa.decimal128(22, 3)),
            "x": column([n / 4 for n in range(-20, 20)], pa.float64()),
            "s": column(
                ["", "a", "ab", "abba", "1", "-20", "äbc", "a string too long to lie in its view: a"],
                pa.string(),
            ),
            "d": column(days, pa.date32()),
        }
    )


@pytest.mark.parametrize("source", ["flat", "dictionaries"])
def test_random_expressions(con, duck, table, tmp_path, source):
    duck.register("t", table)
    duck.execute("CREATE TABLE sample AS FROM t")
    if source == "flat":
        con.register("sample", table)
    else:
        pq.write_table(table, tmp_path / "sample.parquet")
        con.execute(f"CREATE VIEW sample AS SELECT * FROM '{tmp_path}/sample.parquet'")
    compared = 0
    for seed in range(CASES):
        rng = random.Random(f"{source} {seed}")
        value = random_expression(rng, rng.choice(list(GRAMMAR)), 4)
        sql = f"SELECT id, {value} FROM sample WHERE {random_expression(rng, 'bool', rng.randrange(5))}"
        try:
            expected = duck.execute(sql).fetchall()
        except duckdb.DataError:
            continue
        assert con.execute(sql).fetchall() == expected, sql
        compared += 1
    assert compared > 0.9 * CASES


def test_like_agrees_with_regular_expressions(con):
    rng = random.Random(2)
    texts = ["".join(rng.choices("aab%_é", k=rng.choice([0, 1, 2, 3, 5, 13, 40, 90]))) for _ in range(300)]
    texts.sort(key=lambda text: len(text) < 13)
    con.register("sample", pa.table({"s": texts}))
    meanings = {
        "%": ".*",
        "_": ".",
        "!%": "%",
        "!_": "_",
        "a": "a",
        "b": "b",
        "ab": "ab",
        "é": "é",
        "aab": "aab",
    }
    for _ in range(3 * CASES):
        tokens = rng.choices([*meanings, "%", "%"], k=rng.randrange(6))
        pattern, regex = "".join(tokens), re.compile("".join(meanings[token] for token in tokens))
        varying = f"left(s, 0) || '{pattern}'"
        sql = f"SELECT s LIKE '{pattern}' ESCAPE '!', upper(s) NOT ILIKE {varying} ESCAPE '!' FROM sample"
        expected = [(bool(regex.fullmatch(text)), not regex.fullmatch(text)) for text in texts]
        assert con.execute(sql).fetchall() == expected, pattern
