import datetime
import decimal
import threading
import uuid

import pytest

import thresher

VALUES = [
    *(None, True, 1, -(2**40), 2**64 - 1, 2**100, 1.5, "it's; -- é", b"\x00\xff", decimal.Decimal("-12.340")),
    *(datetime.date(1969, 7, 20), datetime.time(1, 2, 3, 4), datetime.datetime(2024, 2, 29, 1, 2, 3, 4)),
    *(datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=2))), uuid.UUID(int=7)),
    *(datetime.timedelta(days=-1, seconds=5), [1, None, 2**40], [], {"a": 1, "b": ["x"]}, {1: "one"}),
]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_value_comes_back(con, value):
    assert con.execute("SELECT ?", [value]).fetchall() == [(value,)]


def test_each_spelling(con):
    assert con.execute("SELECT ? - ?", (5, 3)).fetchall() == [(2,)]
    assert con.execute("SELECT $2 - $1, $1", [5, 3]).fetchall() == [(-2, 5)]
    assert con.sql("FROM range($Stop) LIMIT $n", params={"stop": 9, "N": 2}).fetchall() == [(0,), (1,)]
    assert con.execute("SELECT DATE '2024-01-02' > ?", ["2024-01-01"]).fetchall() == [(True,)]
    con.execute("PREPARE twice AS SELECT 2 * ?")
    assert con.sql("EXECUTE twice(?)", params=[4]).fetchall() == [(8,)]


@pytest.mark.parametrize(
    ("sql", "values", "words"),
    [
        ("SELECT ?, ?", [1], r"parameter \$2"),
        ("SELECT ?", None, r"parameter \$1"),
        ("SELECT ?", [1, 2], r"given for \$2"),
        ("SELECT ?", "a", "not str"),
        ("SELECT ?", [object()], "type object"),
        ("SELECT ?", [2**200], "128 bits"),
        ("CREATE VIEW v AS SELECT ?", [1], "cannot have parameters"),
    ],
)
def test_a_mistake_is_named(con, sql, values, words):
    with pytest.raises(thresher.Error, match=words):
        con.execute(sql, values)


def test_executemany_keeps_the_runs_before_a_failure(con):
    con.execute("CREATE TABLE t (a INTEGER NOT NULL, b VARCHAR)")
    with pytest.raises(thresher.ConstraintError, match=r"t\.a"):
        con.executemany("INSERT INTO t VALUES (?, ?)", iter([(1, "x"), (2, None), (None, "z"), (4, "w")]))
    assert con.execute("FROM t").fetchall() == [(1, "x"), (2, None)]


def test_a_running_query_does_not_see_later_changes(con):
    con.execute("CREATE TABLE t AS SELECT range AS a FROM range(1000000)")
    batches = con.sql("FROM t").iter_batches()
    total = sum(next(batches)["a"].to_pylist())
    con.execute("UPDATE t SET a = 0 WHERE a % 2 = 0; DELETE FROM t WHERE a > 0")
    assert total + sum(sum(batch["a"].to_pylist()) for batch in batches) == sum(range(1000000))
    assert con.execute("SELECT count(*), max(a) FROM t").fetchall() == [(500000, 0)]


def test_concurrent_writers_lose_nothing(con):
    con.execute("CREATE TABLE t AS SELECT 0 AS id, 0 AS n")
    script = "UPDATE t SET n = n + 1 WHERE id = 0; INSERT INTO t VALUES (1, 1);" * 50
    threads = [threading.Thread(target=con.execute, args=[script]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert con.execute("SELECT id, sum(n) FROM t GROUP BY id ORDER BY id").fetchall() == [(0, 200), (1, 200)]
