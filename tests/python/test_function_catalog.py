"""Each function of DuckDB is here, or docs/migration.md says why not. Rare ones agree with DuckDB's."""

import json
import re
from fnmatch import fnmatchcase
from pathlib import Path
from random import Random

import pyarrow
import pytest

import thresher as th

NAMES = "SELECT DISTINCT lower(function_name) FROM duckdb_functions() WHERE function_type <> 'pragma'"
ROW_COUNT = 400


def exclusions():
    """The patterns in the first column of the manual's table."""
    page = (Path(__file__).parents[2] / "docs" / "migration.md").read_text()
    table = page.partition("### Functions that are left out")[2].partition("\n#")[0]
    return [
        name
        for line in table.splitlines()
        if "|" in line
        for name in re.findall("`(.+?)`", line.split("|")[1])
    ]


def test_every_function_is_here_or_is_excluded(con, duck):
    ours, theirs = ({name for (name,) in engine.execute(NAMES).fetchall()} for engine in (con, duck))
    # The others are operators, which have syntax of their own.
    missing = {name for name in theirs - ours if re.fullmatch(r"[a-z]\w*", name)}
    patterns = exclusions()
    assert sorted(name for name in missing if not any(fnmatchcase(name, each) for each in patterns)) == []
    assert [each for each in patterns if not any(fnmatchcase(name, each) for name in missing)] == []


def document(random, depth=0):
    kind = random.randrange(5 if depth < 3 else 2) if depth > 0 else random.choice([0, 2, 3, 3, 3])
    if kind < 2:
        return random.choice([None, True, 1, -2, 2.5, "a", 'é"'])
    if kind == 2:
        return [document(random, depth + 1) for _ in range(random.randrange(3))]
    return {key: document(random, depth + 1) for key in random.sample(["a", "b", "c d"], random.randrange(4))}


@pytest.fixture
def engines(con, duck):
    random = Random(1)

    def column(make):
        return [None if random.random() < 0.1 else make() for _ in range(ROW_COUNT)]

    def joined(parts, separator=""):
        return separator.join(random.choices(parts, k=random.randrange(4)))

    rows = pyarrow.table(
        {
            "id": range(ROW_COUNT),
            "n": column(lambda: random.randrange(-5, 60)),
            "m": column(lambda: random.randrange(1, 12)),
            "x": column(lambda: random.randrange(10_000) / 8),
            "text": column(lambda: joined(["a", "e\u0301", "🇩🇪", "é"])),
            "path": column(lambda: joined(["a", "b.csv", "..", ".", "c\\d"], "/")),
            "doc": column(lambda: json.dumps(document(random))),
            "other": column(lambda: json.dumps(document(random))),
            "place": column(lambda: "$" + joined([".a", ".b", '."c d"', "[0]", "[1]", "[#]"])),
        }
    )
    for engine in (con, duck):
        engine.register("rows", rows)
        engine.execute("CREATE TABLE t AS FROM rows")
    return con, duck


@pytest.mark.parametrize(
    "expression",
    [
        "json_set(doc, place, other)",
        "json_insert(doc, place, other)",
        "json_replace(doc, place, other)",
        "json_remove(doc, place)",
        "json_strip_nulls(doc)",
        "json_normalize(doc)",
        "json_merge_patch(doc, other)",
        "json_deep_merge(doc, other)",
        "json_merge_patch_diff(doc, other)",
        "binom(abs(n)::INT * 2, m::INT)",
        "parse_path(path)",
        "parse_path('/' || path, 'forward_slash')",
        "path_join('s3://bucket/x/y/z', path)",
        "path_join(path, 'e')",
        "substring_grapheme(text, m % 4 + 1, n % 3)",
        "substring_grapheme(text, m % 5 - 2)",
        "md5_number(text)",
        "nextafter(x::FLOAT, 100)",
        "from_base64(to_base64(encode(text || path)))",
        "to_base64(encode(text || path))",
        "list_reduce(range(id % 9), lambda a, b: a * 10 + b, n)",
        "histogram_exact(x, [0, 125.5, 600]) OVER (PARTITION BY id % 5)",
        "hive_partition_component('a b', path)",
        "round([id, 1] <-> [3, 5], 9) + round([id, 1] <=> [3, 5], 9)",
        "normalized_interval(to_days(n::INT * 9) - to_hours(m * 17))",
        "equi_width_bins(n, n + m * m * m, m, n % 2 = 0)",
        "equi_width_bins(x, x + m * m, 4, true)",
        "switch(m, MAP {1: 'a', 2: NULL}, 'z')",
        "struct_position((n, m, 3::BIGINT), m)",
        "map_contains_entry(MAP {1: m}, 1, 3)",
        "round(fill(n::DOUBLE) OVER (PARTITION BY id % 7 ORDER BY id * id), 6)",
        "fill(CASE id WHEN 0 THEN 1000 WHEN 199 THEN -11 WHEN 399 THEN -258 END) OVER (ORDER BY id)",
        "round(fill(x) OVER (PARTITION BY id % 150 ORDER BY id), 6)",
        "fill(DATE '2024-01-01' + CASE id WHEN 0 THEN 50 WHEN 399 THEN 7 END) OVER (ORDER BY id)",
        "histogram(n, [10, 0, 30]) OVER (PARTITION BY id % 5)",
        "histogram_exact(text, ['a', 'b']) OVER (PARTITION BY id % 5)",
    ],
)
def test_rare_functions_agree_with_duckdb(engines, expression):
    ours, theirs = (
        engine.execute(f"SELECT id, ({expression})::TEXT FROM t ORDER BY id").fetchall() for engine in engines
    )
    assert ours == theirs


@pytest.mark.parametrize(
    "query",
    [
        "SELECT t.id, e.* FROM t, json_each(doc) e",
        "SELECT t.id, e.* FROM t, json_tree(doc) e",
        "SELECT t.id, e.* FROM t, json_each(doc, '$.a') e",
        "SELECT m, histogram(x, [100.5, 900]) FROM t GROUP BY m",
        "SELECT m, bitstring_agg(n, -5, 60)::TEXT FROM t GROUP BY m",
        "SELECT bitstring_agg(n)::TEXT FROM t",
        "FROM histogram(t, n, bin_count := 3)",
        "FROM histogram_values(t, x, 4, 'equi-height')",
        "SELECT count(*), sum(count) FROM histogram('t', 'a' || text, bin_count := 2)",
        "SELECT m, [bit_and(b), bit_or(b), bit_xor(b)]::TEXT FROM (SELECT m, n::BIT b FROM t) GROUP BY m",
        "SELECT unnest([[1, 2], [3]], recursive := true), unnest([7, 8, 9])",
        "SELECT id, doc.a FROM t AS doc(id, n, m, x, text, path, d), (SELECT '{\"a\": 1}'::JSON) j(doc)",
        "SELECT DISTINCT logical_type FROM duckdb_types() WHERE type_name = 'int8' AND internal",
        "FROM repeat([1], 3)",
        "FROM repeat_row(1, 'a', num_rows = 2)",
        "SELECT count(*) FROM query_table(['t', 'main.t'])",
        "FROM query('SELECT ' || 'max(n) FROM t')",
        "SELECT alias(COLUMNS('^(n|m)$')) FROM t LIMIT 1",
    ],
)
def test_rare_queries_agree_with_duckdb(engines, query):
    ours, theirs = (sorted(map(repr, engine.execute(query).fetchall())) for engine in engines)
    assert ours == theirs


def test_query_takes_nothing_but_one_query(con):
    con.execute("CREATE TABLE t AS SELECT 1; CREATE MACRO again(text) AS TABLE FROM query('FROM again(1)')")
    for text in ["DROP TABLE t", "SELECT 1; DROP TABLE t", "FROM again(1)"]:
        with pytest.raises((th.ParserError, th.BinderError)):
            con.execute("FROM query(?)", [text])
    assert con.execute("FROM t").fetchall() == [(1,)]


def test_a_seed_repeats_the_numbers_of_its_session_alone(con):
    con.execute("CREATE TABLE t AS FROM range(300000)")

    def draws(session):
        query = "SELECT sum(range * r), count(DISTINCT r) FROM "
        query += "(SELECT range, (random() * 1e9)::BIGINT AS r FROM t) "
        return [session.execute(query).fetchall(), session.execute("FROM t WHERE random() < 1e-4").fetchall()]

    con.execute("SELECT setseed(0.5)")
    first, second = draws(con), draws(con)
    con.execute("SELECT setseed(0.5)")
    assert draws(con.session()) != first == draws(con) != second
    assert first[0][0][1] > 299_000 and 10 < len(first[1]) < 60
