"""Functions that choose a path by the size or the values of their input agree with DuckDB on each."""

import hashlib
import unicodedata

import pytest

import thresher as th


@pytest.mark.parametrize("name", ["md5", "sha1", "sha256"])
def test_digests_of_every_length(con, name):
    texts = ["".join(chr(33 + (size + i) % 90) for i in range(size * 77 % 300)) for size in range(300)]
    rows = con.sql(f"SELECT {name}(s) FROM t", tables={"t": th.DataFrame({"s": texts})}).fetchall()
    assert rows == [(hashlib.new(name, text.encode()).hexdigest(),) for text in texts]


def test_normalizing_on_both_sides_of_the_first_mark(con, duck):
    sql = """SELECT nfc_normalize(s), strip_accents(s), length_grapheme(s), reverse(s), url_encode(s)
        FROM (SELECT i, repeat('é', i % 23) || 'e' || chr(i::INTEGER) || 'n' AS s FROM range(1, 900) t(i))
        ORDER BY i"""
    rows = con.execute(sql).fetchall()
    assert rows == duck.execute(sql).fetchall()
    assert all(unicodedata.is_normalized("NFC", row[0]) for row in rows)


@pytest.mark.parametrize("value", ["i % 700001", "'a long enough text ' || i % 100003", "[i % 50021]"])
def test_frequencies_of_many_distinct_values(con, duck, value):
    rows = f"""SELECT CASE WHEN i % 2 = 0 THEN i % 1003 ELSE 0 END AS g,
            CASE WHEN n % 7 > 0 THEN {value} END AS v
        FROM (SELECT CASE WHEN n % 39 = 0 THEN n % 117 ELSE n END AS i, n
              FROM range({1_800_000 if value.startswith("i") else 200_000}) t(n))"""
    sql = f"SELECT g, round(entropy(v), 6), cardinality(histogram(v)) FROM ({rows}) GROUP BY g ORDER BY g"
    con.execute("SET threads = 1")
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()


@pytest.mark.parametrize("name", ["levenshtein", "jaro_similarity", "jaro_winkler_similarity"])
def test_similarity_to_a_constant(con, name):
    con.execute("""CREATE TABLE t AS
        SELECT repeat(['a', 'ba', 'rle', 'é'][1 + i % 4], i % 37) || 'barley'[i % 7:] AS s,
        'barely' AS word FROM range(1000) t(i)""")
    assert (
        con.execute(f"SELECT {name}(s, 'barely') FROM t").fetchall()
        == con.execute(f"SELECT {name}(s, word) FROM t").fetchall()
    )


def test_frequencies_of_values_that_begin_to_repeat(con):
    sql = """SELECT mode(v), cardinality(histogram(v)) FROM (
        SELECT i % 50 AS g, CASE WHEN i < 100000 THEN i // 50 ELSE 7 END AS v
        FROM range(1500000) t(i)) GROUP BY g"""
    assert con.execute(f"SET threads = 1; {sql}").fetchall() == [(7, 2000)] * 50


@pytest.mark.parametrize(
    "type", ["DOUBLE", "TINYINT", "UINTEGER", "BIGINT", "DECIMAL(4, 1)", "DECIMAL(18, 12)"]
)
def test_short_numbers_in_text(con, type):
    texts = [
        f"{sign}{whole}{fraction}"
        for sign in ("", "-", "+", " ")
        for whole in ("", "0", "7", "07", "127", "128", "999", "1000000", "99999999", "123456789")
        for fraction in ("", ".", ".0", ".1", ".25", ".000003", "e1", "-")
    ]
    sql = f"SELECT try_cast(unnest({texts}) AS {type})::VARCHAR"
    # A space after the number takes it to the general parser.
    assert (
        con.execute(sql).fetchall()
        == con.execute(sql.replace(f"unnest({texts})", f"unnest({texts}) || ' '")).fetchall()
    )


def test_digits_of_every_length(con, duck):
    sql = """SELECT hex(n), bin(n), hex(-n), bin(-n), hex(n::HUGEINT * n)
        FROM (SELECT 8070450532247928831 - 1311768467463790320 >> i AS n FROM range(64) t(i))"""
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()


def test_the_most_frequent_of_many_values(con):
    sql = """SELECT mode(v), approx_top_k(v, 3)
        FROM (SELECT unnest([i, 70000, 5, 70000, 123456][:CASE WHEN i < 150000 THEN 1 ELSE 2 + i % 4 END])
              AS v FROM range(150100) t(i))"""
    assert con.execute(sql).fetchall() == [(70000, [70000, 5, 123456])]


@pytest.mark.parametrize(
    "value",
    [
        "CASE WHEN i = 7000 THEN 'nan'::DOUBLE ELSE sin(i) END",
        "CASE WHEN i % 3 > 0 THEN 1 + i * 7919 % 10007 END",
        "CASE WHEN i % 3 > 0 THEN 'a shared long prefix ' || i * 7919 % 10007 END",
        "to_days(i::INTEGER % 5000) - to_hours(i)",
    ],
)
def test_extremes_across_batches(con, duck, value):
    sql = (
        f"SELECT min(v)::VARCHAR, max(v)::VARCHAR, count(v) FROM (SELECT {value} AS v FROM range(9001) t(i))"
    )
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()


@pytest.mark.parametrize(
    "call",
    [
        *(
            f"{function}('{unit}', a, b)"
            for function in ("date_diff", "date_sub")
            for unit in ("year", "month", "day", "hour", "minute", "second", "millisecond")
        ),
        *("epoch_ms(a)", "epoch_us(a)", "epoch_ns(a)", "dayname(a)"),
    ],
)
def test_a_batch_of_ordinary_moments_gives_what_a_batch_with_an_infinity_does(con, call):
    con.execute("""CREATE TABLE t AS SELECT i, make_timestamp((i - 500) * 7919000500500) AS a,
        make_timestamp((i * 31 % 1000 - 500) * 86400000250) AS b FROM range(1000) t(i)""")
    ordinary = con.execute(f"SELECT {call} FROM t").fetchall()
    con.execute("CREATE TABLE u AS FROM t UNION ALL SELECT 1000, TIMESTAMP 'infinity', TIMESTAMP 'infinity'")
    assert con.execute(f"SELECT {call} FROM u").fetchall()[:1000] == ordinary


def test_lengths_and_groups_of_texts_of_every_size(con):
    texts = [("aé€" * 60)[:size] + last for size in range(150) for last in "xy"] * 20
    frame = th.DataFrame({"s": texts})
    rows = con.sql("SELECT s, length(s), count(*) FROM t GROUP BY s", tables={"t": frame}).fetchall()
    assert sorted(rows) == sorted((text, len(text), 20) for text in set(texts))


@pytest.mark.parametrize("pattern", [r"^a?([^/]+)/.*$", r"^(?:(a+)|b*)/[^\n]*$", r"([^/]*)/", r"^(.*)$"])
def test_replacing_a_text_by_one_group(con, duck, pattern):
    sql = rf"""SELECT regexp_replace(s, '{pattern}', '\1') FROM (
        SELECT i, repeat('ab'[i % 2 + 1], i % 71) || ['/', '', '/é'][i % 3 + 1] || repeat('z', i % 47)
            || CASE WHEN i > 4500 AND i % 5 = 0 THEN chr(10) ELSE '' END AS s FROM range(5000) t(i))
        ORDER BY i"""
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()


@pytest.mark.parametrize("value", ["word", "number"])
@pytest.mark.parametrize("key", ["1", "i % 7"])
def test_frequencies_of_few_values(con, duck, value, key):
    rows = """CREATE OR REPLACE TEMP TABLE few AS SELECT i, nullif('word ' || i * i % 31, 'word 4') AS word,
        nullif(i * i % 1009 + i // 50000, 4) AS number FROM range(200000) t(i)"""
    sql = f"SELECT {key} AS g, histogram({value}) FROM few GROUP BY g ORDER BY g"
    con.execute(rows)
    duck.execute(rows)
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()


def test_json_that_is_or_is_not_compact(con, duck):
    values = [
        "[]",
        "{}",
        "[ ]",
        "[1,]",
        '[1,{"b":[]},"c",null,true]',
        "[1.50]",
        "[-0]",
        "[1e2]",
        '["\\u0041"]',
    ]
    values += ['{"a key of some length":{},"\\u00e9":2}', '{"a": 1}', '["a\\"b"]', "7"]
    texts = ", ".join(f"""('{{"v":{value}}}')""" for value in values)
    sql = f"SELECT (j -> 'v')::VARCHAR, json_keys(j, 'v'), json_keys(j, 'w') FROM (VALUES {texts}) t(j)"
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()


def test_tags_and_members_of_unions_with_nulls(con, duck):
    kind = "UNION(n BIGINT, s VARCHAR)"
    rows = f"""SELECT i, CASE WHEN i > 3000 AND i % 3 = 0 THEN ('s' || i)::{kind}
        WHEN i % 7 > 0 THEN i::{kind} END AS u, nullif(i % 5, 0) AS k FROM range(7000) t(i)"""
    sql = f"""SELECT union_tag(u)::VARCHAR, u.n, union_extract(u, 's'), union_extract(k::{kind}, 'n')
        FROM ({rows}) ORDER BY i"""
    assert con.execute(sql).fetchall() == duck.execute(sql).fetchall()
