"""EXPLAIN ANALYZE and the profile page."""

import re

import thresher


def times_of(con, sql):
    text = con.execute(f"EXPLAIN ANALYZE {sql}").fetchall()[0][1]
    found = re.search(r"^Wall time: (\d+\.\d\d) ms, serial: (\d+\.\d\d) ms$", text, re.MULTILINE)
    return float(found[1]), float(found[2])


def test_serial_time_is_the_time_without_a_second_busy_worker(con):
    sql = "SELECT sum(hash(i) % 7) FROM range(30000000) r(i)"
    wall, serial = times_of(con, sql)
    assert 0 < serial < wall
    wall, serial = times_of(thresher.connect(threads=1), sql)
    assert serial == wall
