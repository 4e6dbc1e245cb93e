import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import thresher


def message_of(con, sql, kind):
    with pytest.raises(kind) as raised:
        con.execute(sql).fetchall()
    assert isinstance(raised.value, thresher.Error)
    assert con.execute("SELECT 1").fetchall() == [(1,)]
    return str(raised.value)


def test_a_message_names_only_what_is_near_or_was_written(con):
    with pytest.raises(thresher.CatalogError) as raised:
        con.execute("SELECT verdict_of()")
    assert "Did you mean" not in str(raised.value)
    with pytest.raises(thresher.BinderError, match="matches //"):
        con.sql("SELECT 'x' AS a").select(thresher.col("a") // 0).fetchall()


@pytest.mark.parametrize(
    ("sql", "kind", "place", "words"),
    [
        ("SELECT price FORM items", thresher.ParserError, "items", "FROM"),
        ("SELECT 1,\n\tprize\nFROM items", thresher.BinderError, "prize", 'Did you mean "price"?'),
        ("SELECT 'é', summ(price) FROM items", thresher.CatalogError, "summ", 'Did you mean "sum"?'),
        ("SELECT 1; SELECT * FROM itmes", thresher.CatalogError, "itmes", 'Did you mean "items"?'),
        ("FROM read_csv('a', null_values = '')", thresher.BinderError, "= ''", 'Did you mean "nullstr"?'),
        ("SELECT count(*), price FROM items", thresher.BinderError, "price", "GROUP BY"),
        ("SELECT DATE '2024-01-01' * price FROM items", thresher.BinderError, "* price", "DATE"),
        ("ROLLBACK TO start", thresher.NotSupportedError, "TO", "savepoints"),
        (f"SELECT {'1, ' * 500}nope, {'1, ' * 500}1", thresher.BinderError, "nope", "nope"),
    ],
    ids=range(9),
)
def test_a_mistake_is_shown_in_its_place(con, sql, kind, place, words):
    con.execute("CREATE TABLE items (price DOUBLE)")
    *explanation, line, caret = message_of(con, sql, kind).split("\n")
    assert words in explanation[0]
    assert line[caret.index("^") :].startswith(place)
    assert line.startswith(f"LINE {sql[: sql.rindex(place)].count(chr(10)) + 1}: ") and len(line) < 130


@pytest.mark.parametrize(
    ("sql", "kind", "words"),
    [
        ("SELECT (i + 2147483000)::INTEGER + 1 FROM range(648) r(i)", thresher.OutOfRangeError, "2147483647"),
        ("SELECT s::DATE FROM (VALUES ('2024-01-01'), ('soon')) v(s)", thresher.ConversionError, "soon"),
        ("SELECT '\udc80'", thresher.ParserError, "UTF-8"),
        ("SELECT 'unclosed", thresher.ParserError, "^"),
        ("FROM 'data.csv'", thresher.FileError, "No such file"),
        (" -- nothing", thresher.ParserError, "no statement"),
    ],
    ids=range(6),
)
def test_an_error_names_its_cause(con, sql, kind, words):
    assert words in message_of(con, sql, kind)


def test_a_missing_or_truncated_file_is_named(con, tmp_path):
    path = tmp_path / "data.parquet"
    assert str(path) in message_of(con, f"FROM '{path}'", thresher.FileError).split("\n")[0]
    pq.write_table(pa.table({"x": range(1000)}), path)
    path.write_bytes(path.read_bytes()[:-100])
    assert str(path) in message_of(con, f"FROM '{path}'", thresher.FileError).split("\n")[0]


def test_a_late_error_keeps_its_class_through_arrow(con):
    query = con.sql(
        "SELECT (CASE WHEN i < 900000 THEN '1' ELSE 'late' END)::INTEGER FROM range(1000000) r(i)"
    )
    with pytest.raises(thresher.ConversionError, match="late"):
        query.to_arrow()


def test_bad_arguments_are_refused(con):
    with pytest.raises(thresher.InvalidInputError, match="threads"):
        thresher.connect(threads=0)
    with pytest.raises(thresher.InvalidInputError, match="__arrow_c_stream__"):
        con.register("t", [1, 2])
    con.execute("CREATE TABLE t (x INTEGER)")
    with pytest.raises(thresher.CatalogError, match="already exists"):
        con.register("t", pa.table({"x": [1]}))


def chain(count, first, link, separator=" "):
    return separator.join([first, *(link.format(i=i, before=i - 1) for i in range(1, count))])


NESTED = {
    "parentheses": lambda n: f"SELECT {'(' * n}x{')' * n} FROM t",
    "operators": lambda n: f"SELECT x{' * x' * n} FROM t",
    "calls": lambda n: f"SELECT {'abs(' * n}x{')' * n} FROM t",
    "derived tables": lambda n: f"{'SELECT x * x AS x FROM (' * (n // 8)}FROM t{')' * (n // 8)}",
    "scalar subqueries": lambda n: f"SELECT {'(SELECT ' * (n // 8)}x{')' * (n // 8)} FROM t",
    "subqueries in a row": lambda n: f"SELECT greatest({'(FROM t), ' * n}1)",
    "inner joins": lambda n: "SELECT t0.x FROM " + chain(n, "t t0", "JOIN t t{i} ON t{i}.x = t{before}.x"),
    "full joins": lambda n: (
        "SELECT t0.x FROM " + chain(n // 4, "t t0", "FULL JOIN t t{i} ON t{i}.x = t{before}.x")
    ),
    "common tables": lambda n: (
        chain(n // 8, "WITH c0 AS (FROM t)", "c{i} AS (FROM c{before})", ", ") + f" FROM c{n // 8 - 1}"
    ),
    "set operations": lambda n: "FROM t" + " INTERSECT FROM t" * (n // 8),
    "lambdas": lambda n: f"SELECT {'list_transform([x], lambda x: ' * (n // 8)}x{')[1]' * (n // 8)} FROM t",
    "windows": lambda n: (
        f"SELECT greatest({', '.join(f'rank() OVER (ORDER BY x + {i})' for i in range(n // 2))}) FROM t"
    ),
    "chained calls": lambda n: f"SELECT x{'.abs()' * n} FROM t",
}


@pytest.mark.parametrize("shape", NESTED)
def test_deep_nesting_works_up_to_a_limit(con, shape):
    con.execute("CREATE TABLE t AS SELECT 1 AS x")
    assert con.execute(NESTED[shape](950)).fetchall() == [(1,)]
    assert "nested more than" in message_of(con, NESTED[shape](20_000), thresher.ParserError)


@pytest.mark.parametrize(
    "sql",
    [
        chain(60, "SELECT x AS a0", "a{before} * a{before} AS a{i}", ", ") + " FROM t",
        f"SELECT {'nullif(' * 60}x{', 0)' * 60} FROM t",
        chain(
            60, "CREATE VIEW v0 AS FROM t", "CREATE VIEW v{i} AS FROM v{before} UNION FROM v{before}", "; "
        ),
    ],
    ids=["aliases", "operands", "views"],
)
def test_a_statement_that_doubles_at_each_step_is_refused(con, sql):
    con.execute("CREATE TABLE t AS SELECT 1 AS x")
    assert "too large" in message_of(con, sql, thresher.BinderError)


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT x FROM t WHERE x IN ({', '.join(map(str, range(100_000)))})",
        f"SELECT x FROM t WHERE {' OR '.join(f'x = {i}' for i in range(10_000))}",
        f"SELECT x FROM t WHERE {' AND '.join(f'x < {i + 2}' for i in range(10_000))}",
        f"SELECT min(x) FROM ({' UNION ALL '.join(['FROM t'] * 3000)})",
        f"SELECT min(col0) FROM (VALUES {', '.join(f'({i + 1})' for i in range(50_000))})",
        f"SELECT CASE x {' '.join(f'WHEN {i} THEN {i}' for i in range(5000))} END FROM t",
        chain(60, "WITH c0 AS (FROM t)", "c{i} AS (FROM c{before} UNION FROM c{before})", ", ") + " FROM c59",
        "SELECT x FROM " + "(SELECT x * x AS x FROM " * 100 + "t" + ")" * 100 + " WHERE x > 0",
    ],
    ids=["in", "or", "and", "union", "values", "case", "shared common tables", "filter over squares"],
)
def test_long_statements_run(con, sql):
    con.execute("CREATE TABLE t AS SELECT 1 AS x")
    assert con.execute(sql).fetchall() == [(1,)]


def test_a_table_of_5000_columns(con):
    con.execute(f"CREATE TABLE t ({', '.join(f'c{i} INTEGER DEFAULT {i}' for i in range(5000))})")
    con.execute("INSERT INTO t DEFAULT VALUES; INSERT INTO t FROM t; UPDATE t SET c7 = 7")
    for sql in [
        "SELECT DISTINCT * FROM t ORDER BY ALL",
        "SELECT max(COLUMNS(*)) FROM t",
        "FROM t INTERSECT FROM t",
    ]:
        assert con.execute(sql).fetchall() == [tuple(range(5000))]
    assert con.execute("SELECT count(*) FROM (UNPIVOT t ON *)").fetchall() == [(10_000,)]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("CREATE MACRO f(a) AS f(a); SELECT f(1)", "nested more than"),
        (
            chain(60, "CREATE MACRO f0(a) AS a", "CREATE MACRO f{i}(a) AS f{before}(a + a)", "; ")
            + "; SELECT f59(1)",
            "too large",
        ),
        (f"SELECT 1 FROM range(1) GROUP BY CUBE ({', '.join(['range'] * 40)})", "grouping sets"),
        ("PIVOT range(200000) ON range", "100000 columns"),
    ],
    ids=["recursive macro", "doubling macro", "cube", "pivot"],
)
def test_what_would_grow_without_bound_is_refused(con, sql, words):
    assert words in message_of(con, sql, thresher.Error)
