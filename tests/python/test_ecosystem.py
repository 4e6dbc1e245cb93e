"""pandas, Polars, DB-API 2.0 and notebooks."""

import inspect
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy
import pandas
import polars as pl
import pyarrow as pa
import pytest

import thresher as th
from thresher import col


@pytest.mark.parametrize(
    "wrap",
    [lambda data: pandas.DataFrame(data, copy=False), pl.DataFrame, pa.table],
    ids=["pandas", "polars", "pyarrow"],
)
def test_numbers_are_read_where_they_lie(con, wrap):
    values = numpy.zeros(1000, dtype="int64")
    con.register("t", wrap({"x": values}))
    frame = con.from_arrow(wrap({"x": values}))
    values[5] = 7
    assert con.sql("SELECT sum(x) FROM t").fetchall() == frame.select(col("x").sum()).fetchall() == [(7,)]


def test_sql_finds_tables_among_the_variables():
    Sales = pandas.DataFrame({"shop": ["a", "b", "a"], "n": [1, 2, 3]}).query("n != 2")
    shops = pl.LazyFrame({"shop": ["a"], "town": ["Ely"]})
    query = th.sql("SELECT * FROM sales JOIN shops USING (shop) ORDER BY n")
    del Sales, shops
    assert query.fetchall() == [("a", 1, "Ely"), ("a", 3, "Ely")]
    with pytest.raises(th.CatalogError, match="sales"):
        th.sql("FROM sales")


def test_an_index_with_a_name_is_a_column():
    assert th.from_pandas(pandas.DataFrame({"k": ["a"], "n": [1]}).set_index("k")).to_pydict() == {
        "n": [1],
        "k": ["a"],
    }


def test_a_sum_of_integers_reaches_pandas_and_polars_as_integers():
    totals = th.from_pydict({"day": [date(2024, 1, 2)] * 2, "n": [1, 2]}).group_by("day").sum()
    assert totals.to_pandas().to_dict("list") == {"day": [pandas.Timestamp("2024-01-02")], "n": [3]}
    assert totals.to_pandas()["n"].dtype == "int64"
    assert totals.to_polars().schema == {"day": pl.Date, "n": pl.Int64}
    assert th.sql("SELECT (2 ** 100)::HUGEINT AS n").to_pandas()["n"][0] == 2**100


@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")
def test_pandas_reads_through_the_db_api(con):
    sql = "SELECT i, 'row ' || i AS s FROM range(?) r(i)"
    assert pandas.read_sql(sql, con, params=[2]).to_dict("list") == {"i": [0, 1], "s": ["row 0", "row 1"]}
    assert [len(chunk) for chunk in pandas.read_sql(sql, con, params=[5000], chunksize=3000)] == [3000, 2000]
    with pytest.raises(th.BinderError, match="nope"):
        pandas.read_sql("SELECT nope", con)


def test_a_cursor_is_that_of_pep_249(con):
    assert (th.apilevel, th.threadsafety, th.paramstyle) == ("2.0", 2, "qmark")
    with con.cursor() as cursor:
        cursor.execute("CREATE TABLE t (n DECIMAL(4, 1) NOT NULL, s VARCHAR, d DATE, b BLOB)")
        assert (cursor.description, cursor.rowcount) == (None, -1)
        with pytest.raises(th.InterfaceError):
            cursor.fetchone()
        rows = [(n, "a", th.Date(2024, 1, 2), th.Binary(b"x")) for n in range(5)]
        assert cursor.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows).rowcount == 5
        with pytest.raises(th.IntegrityError):
            cursor.execute("UPDATE t SET n = NULL")
        con.commit()

        cursor.execute("FROM t")
        kinds = [th.NUMBER, th.STRING, th.DATETIME, th.BINARY]
        assert [kinds.index(column[1]) for column in cursor.description] == [0, 1, 2, 3]
        assert [cursor.fetchone(), *cursor.fetchmany(), *cursor.fetchmany(2), *cursor] == rows
        assert (cursor.fetchone(), cursor.fetchall()) == (None, [])
    with pytest.raises(th.InterfaceError, match="closed"):
        cursor.execute("SELECT 1")


def test_threads_share_frames_functions_and_a_connection(con):
    same = th.udf(return_type=int, max_concurrency=2)(lambda values: values)
    numbers = con.sql("FROM range(20000) r(i)")

    def work(n):
        con.register(f"t{n}", pa.table({"i": [n]}))
        total = numbers.join(con.table(f"t{n}"), on="i").select(same(col("i"))).collect().fetchall()
        con.unregister(f"t{n}")
        return total + con.cursor().execute("SELECT ?", [n]).fetchall()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(60))) == [[(n,), (n,)] for n in range(60)]


def test_show_prints_the_first_rows_within_the_width(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    th.sql("SELECT range AS n, '日本\x1b' || repeat('x', 40) AS s FROM range(1000000000000)").show(1)
    assert capsys.readouterr().out.splitlines() == [
        "┌────────┬───────────────────┐",
        "│      n │ s                 │",
        "│ BIGINT │ VARCHAR           │",
        "├────────┼───────────────────┤",
        "│      0 │ 日本\\u001bxxxxxx… │",
        "│      … │ …                 │",
        "└────────┴───────────────────┘",
        "more than 1 row",
    ]


def test_the_table_of_a_notebook_keeps_names_and_values_text():
    markup = "<img src=x onerror='alert(1)'>&amp;"
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(th.from_pydict({markup: [markup], "s": [{markup: 1}]})._repr_html_())
    assert tags == {"table", "thead", "tbody", "tr", "th", "td", "br", "small"}
    assert texts.count(markup) == 2 and texts[-1] == "1 row"


def test_a_notebook_gets_a_bar_and_then_a_table(monkeypatch):
    shown = []

    def display(bundle, **_):
        shown.append(bundle["text/html"])
        return SimpleNamespace(update=display)

    monkeypatch.setitem(
        sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1))
    )
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    slow = th.udf(return_type=int)(lambda values: time.sleep(1.5) or values)
    th.from_pydict({"x": [1]}).select(slow(col("x"))).show()
    assert shown[0].startswith("<progress") and shown[-2] == "" and shown[-1].startswith("<table")


def test_all_that_is_public_has_a_docstring():
    x = col("x")
    classes = [th.Connection, th.DataFrame, th.GroupBy, th.Expr, th.Result, th.Cursor, th.Function]
    members = [(th, name) for name in [*th.__all__, "all", "len"] if callable(getattr(th, name))]
    for owner in [*classes, *map(type, [x.str, x.dt, x.list, x.struct, x.name])]:
        members += [(owner, name) for name in dir(owner) if not name.startswith("_")]
    assert [name for owner, name in members if not inspect.getdoc(getattr(owner, name))] == []
