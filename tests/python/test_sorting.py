"""Sorts of many rows whose keys tie far into their bytes, and top-Ns that filter their scans."""

import re

import pytest

TABLE = """
CREATE TABLE t AS
SELECT i, nullif(i * 7919 % 1009, 5) AS n, (i * 104729 % 5003 - 2500) / 7 AS d,
       (i % 3)::HUGEINT << 100 AS h, [i % 4] AS l,
       nullif(left('a prefix that is shared é', (i % 29)::INTEGER)
              || repeat(chr((i % 3)::INTEGER), i % 13), 'a') AS s,
       'key number ' || i * 31 % 9973 AS u
FROM range(70000) r(i)
"""
ORDERS = [
    "n",
    "d DESC",
    "s",
    "s DESC NULLS FIRST, n NULLS FIRST",
    "u, d DESC",
    "h, s, l, n DESC",
    "d, n, u DESC",
]


@pytest.mark.parametrize("ranks", ["auto", "never"])
@pytest.mark.parametrize("order", ORDERS)
def test_order(con, duck, order, ranks):
    con.execute(f"SET debug_row_group_size = 3000; SET debug_rank_strings = '{ranks}'")
    for connection in (con, duck):
        connection.execute(TABLE)
    for source in ["t", "t LEFT JOIN (SELECT range AS n FROM range(500)) USING (n)"]:
        for limit in ["", "LIMIT 7", "LIMIT 200 OFFSET 50"]:
            sql = f"SELECT i FROM {source} ORDER BY {order}, i {limit}"
            assert con.execute(sql).fetchall() == duck.execute(sql).fetchall(), sql


def test_a_top_n_prunes_its_scan(con):
    con.execute(f"SET threads = 1; SET debug_row_group_size = 7000; {TABLE}")
    [(_, plan)] = con.execute("EXPLAIN ANALYZE FROM t ORDER BY i LIMIT 3").fetchall()
    assert re.search(r"on i \(top-N\).*pruned 9 row groups", plan)
