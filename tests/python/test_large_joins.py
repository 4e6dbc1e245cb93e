"""Seeded joins of Parquet files and Arrow tables that span many batches and morsels, against DuckDB."""

import os
import random

import pyarrow.parquet as pq
import pytest

from tests.join_fuzzer.cases import SETTINGS

KEYS = [
    "{}",
    "{}::INTEGER",
    "{} * 2654435761 % 1000000007",
    "{}::HUGEINT * 100000000000000000000",
    "({} / 4)::DECIMAL(14, 2)",
    "{} / 8",
    "'k' || {}",
    "'a key with a long prefix ' || {}",
    "DATE '1900-01-01' + {}::INTEGER",
]
CONDITIONS = [
    "a.k = b.k",
    "a.k = b.k",
    "a.k = b.k AND a.j = b.j",
    "a.k = b.k AND (a.id + b.id) % 3 > 0",
    "a.k = b.k AND a.j < b.j",
    "a.k = b.k AND a.s <> b.s AND b.j > 1",
    "a.k IS NOT DISTINCT FROM b.k AND a.id % 50 = b.id % 50",
    "a.k >= b.k AND a.k <= b.k",
]
FILTERS = ["true", "true", "a.j = 1", "a.id % 50 = 0", "a.s LIKE '%1' OR a.id IS NULL"]
SUBQUERIES = [
    "a.k IN (SELECT k FROM b)",
    "a.k NOT IN (SELECT k FROM b WHERE b.j = a.j AND id % 100 = 0)",
    "(SELECT count(*) + coalesce(sum(id), 0) FROM b WHERE b.k = a.k)",
    "(SELECT s FROM b WHERE b.k = a.k ORDER BY id LIMIT 1)",
    "EXISTS (FROM b WHERE b.k = a.k AND b.j <> a.j)",
]


def random_table(rng, duck, key, key_count):
    row_count = rng.choice([300, 5000, 40_000])
    number = rng.choice(
        [f"(i * {key_count} // {row_count})", f"(hash(i, {rng.random()}) % {key_count})::BIGINT"]
    )
    return duck.sql(f"""
        SELECT CASE WHEN hash(i) % 1000 >= {rng.choice([0, 0, 20])} THEN {key.format(number)} END AS k,
            nullif(hash(i, 'j') % 5, 4)::INTEGER AS j, i AS id,
            repeat('s', i % 3 * 7) || nullif(i % 99, 5) AS s
        FROM range({row_count}) r(i)""").to_arrow_table()


def random_query(rng):
    if rng.random() < 0.2:
        return f"SELECT a.id, {rng.choice(SUBQUERIES)} FROM a WHERE {rng.choice(FILTERS)}"
    kind = rng.choice(["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
    columns = "a.id, a.s" if kind in ("SEMI", "ANTI") else "a.id, b.id, a.s, b.s, a.k = b.k"
    return f"SELECT {columns} FROM a {kind} JOIN b ON {rng.choice(CONDITIONS)} WHERE {rng.choice(FILTERS)}"


def in_order(table):
    table = table.rename_columns([str(i) for i in range(table.num_columns)])
    return table.sort_by([(name, "ascending") for name in table.column_names])


@pytest.mark.parametrize("seed", range(300 if os.environ.get("THRESHER_TEST_FULL") else 25))
def test_large_joins_agree_with_duckdb(con, duck, tmp_path, seed):
    rng = random.Random(seed)
    key, key_count = rng.choice(KEYS), rng.choice([8000, 30_000, 200_000])
    for name in "ab":
        table = random_table(rng, duck, key, key_count)
        duck.register(name, table)
        if rng.random() < 0.3:
            con.register(name, table)
        else:
            path = tmp_path / f"{name}.parquet"
            pq.write_table(
                table, path, row_group_size=rng.choice([700, 9000]), use_dictionary=rng.random() < 0.7
            )
            con.execute(f"CREATE VIEW {name} AS FROM '{path}'")

    choices = SETTINGS | {"debug_batch_size": [100, 2048, 2048], "debug_colliding_hashes": [False]}
    for _ in range(4):
        settings = "".join(f"SET {name} = '{rng.choice(values)}'; " for name, values in choices.items())
        sql = random_query(rng)
        ours, theirs = con.sql(settings + sql).to_arrow(), duck.sql(sql).to_arrow_table()
        assert in_order(ours).cast(in_order(theirs).schema).equals(in_order(theirs)), settings + sql
