"""Deletions and patches that are noted beside a row group's columns, against DuckDB."""

import random

import duckdb
import pytest

import thresher

ROWS = 9000
VALUES = {
    "n": ["{i} % 97", "-{i}", "NULL", "{i} * 1000003"],
    "d": ["({i} % 50) / 4", "'nan'::DOUBLE", "NULL", "sqrt({i})"],
    "wide": ["({i} % 7)::DECIMAL(30, 2)", "1e25::DECIMAL(30, 2)", "NULL"],
    "word": ["['red', 'green', 'blue'][1 + {i} % 3]", "'green'", "'a colour that is new'", "NULL"],
    "note": ["'a long text about the row ' || {i}", "'z'", "''", "NULL"],
    "items": ["[{i}, {i} % 5]", "[]", "NULL"],
    "pair": ["{{'x': {i} % 9, 'y': 'text ' || {i} % 4}}", "NULL"],
}
FILTERS = [
    "true", "n = 5", "n < 0", "n <> 7", "n IS NULL", "d > 12", "d IS NOT NULL", "wide > 6", "word = 'green'",
    "word IN ('red', 'a colour that is new')", "word IS NULL", "note >= 'b'", "note IS NULL",
    "len(items) = 0", "pair.x = 3", "n IN (SELECT -range FROM range(3000))",
]  # fmt: skip


def change(rng):
    start = rng.randrange(ROWS)
    rows = rng.choice([f"id = {start}", f"id % 401 = {start % 401}", f"id BETWEEN {start} AND {start + 150}"])
    if rng.random() < 0.3:
        return f"DELETE FROM t WHERE {rows}"
    columns = rng.sample(sorted(VALUES), 2)
    values = ", ".join(f"{name} = {rng.choice(VALUES[name]).format(i='id')}" for name in columns)
    return f"UPDATE t SET {values} WHERE {rows}"


@pytest.mark.parametrize("encoding", ["true", "false", "dictionary", "fsst"])
def test_scans_see_every_change(encoding):
    rng = random.Random(encoding)
    ours, theirs = thresher.connect(), duckdb.connect()
    ours.execute(f"SET debug_encode_tables = '{encoding}'; SET debug_row_group_size = 5000")
    columns = ", ".join(f"{values[0].format(i='id')} AS {name}" for name, values in VALUES.items())
    statements = [f"CREATE TABLE t AS SELECT id, {columns} FROM range({ROWS}) r(id)"]
    statements += [change(rng) for _ in range(50)]
    for number, statement in enumerate(statements):
        ours.execute(statement)
        theirs.execute(statement)
        queries = [f"SELECT count(*), sum(id) FROM t WHERE {rule}" for rule in FILTERS]
        queries.append("SELECT count(*), count(n), min(n), max(n), min(word), max(note) FROM t")
        queries.append("SELECT count(*), sum(id), sum(id * n), min(d), sum(wide) FROM t")
        queries.append("SELECT sum(id), sum(id * id) FROM t")
        queries.append("SELECT id, n FROM t ORDER BY n, id LIMIT 3")
        if number % 10 == 0:
            queries.append("SELECT t::VARCHAR FROM t ORDER BY id")
        for query in queries:
            assert ours.execute(query).fetchall() == theirs.execute(query).fetchall(), (statement, query)
