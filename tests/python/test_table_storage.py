"""Tables give back what they were given, however it is encoded."""

import pyarrow as pa
import pytest

import thresher

ROWS = """
SELECT i, nullif(i % 256 - 128, 3) AS byte, i % 257 AS past_byte, -9223372036854775808 + i % 65536 AS lowest,
       9223372036854775807 - i % 2 * 4294967295 AS highest, i % 2 * 4294967296 AS past_word,
       (i % 9 / 4)::DECIMAL(9, 2) AS price, NULL::INTEGER AS nothing,
       nullif('one of a few words ' || i % 7, 'one of a few words 1') AS few,
       'a word for two rows ' || i // 2 AS many, 'distinct ' || i AS own,
       if(i < 130000, 'same', i::VARCHAR) AS later_distinct
FROM range(520000) r(i)
"""


@pytest.mark.parametrize("settings", ["", "SET debug_spill = true;", "SET memory_limit = '40MB';"])
def test_rows_survive_encoding_and_changes(con, settings):
    con.execute(f"{settings} CREATE TABLE t AS {ROWS}")
    assert con.sql("FROM t").to_arrow() == con.sql(ROWS).to_arrow()
    con.execute("DELETE FROM t WHERE i % 1000 = 0; UPDATE t SET few = many, byte = i WHERE i % 100000 = 1")
    changed = f"""SELECT * REPLACE (if(i % 100000 = 1, many, few) AS few, if(i % 100000 = 1, i, byte) AS byte)
                  FROM ({ROWS}) WHERE i % 1000 > 0"""
    for condition in ["true", "i % 97 = 1"]:
        assert (
            con.sql(f"FROM t WHERE {condition}").to_arrow()
            == con.sql(f"FROM ({changed}) WHERE {condition}").to_arrow()
        )


@pytest.mark.parametrize("where", ["true", "i % 1000 = 0 OR i // 50000 % 2 = 0"])
def test_a_large_result_keeps_its_order_as_arrow(con, duck, where):
    table = """CREATE TABLE wide AS SELECT i, nullif(i % 7, 3) AS n, 'a text of some length ' || i % 100 AS s,
        [i, NULL] AS l FROM range(400000) r(i)"""
    for connection in (con, duck):
        connection.execute(table)
    sql = f"FROM wide WHERE {where}"
    actual = con.sql(sql).to_arrow()
    actual.validate(full=True)
    assert actual.equals(duck.sql(sql).to_arrow_table().cast(actual.schema))


@pytest.mark.parametrize("rows", [10, 400_000])
def test_a_value_that_arrow_cannot_hold_is_one_error_at_any_size(con, rows):
    sql = f"SELECT to_hours(if(i = {rows - 1}, 2000000000, i)) FROM range({rows}) r(i)"
    with pytest.raises(thresher.InvalidInputError, match="does not fit"):
        con.sql(sql).to_arrow()


@pytest.mark.parametrize("base", [-(2**63), -(2**31) - 5, 0, 2**32 - 3, 2**63 - 2**33])
@pytest.mark.parametrize("span", [200, 60_000, 2**31 - 1, 2**31, 2**32 - 1])
def test_a_runtime_filter_on_narrowed_keys(con, base, span):
    stored = [base, base + 1, None, base + span - 1, base + span]
    con.register("source", pa.table({"k": pa.array(stored * 3, pa.int64())}))
    con.execute(
        "SET debug_runtime_filters = 'always'; SET debug_build_side = 'right'; CREATE TABLE t AS FROM source"
    )
    for start in (base - 1, base + span - 1, base + 2**31, base + 2**32, base - 2**32, base - 2**31):
        wanted = [key for key in range(start, start + 3) if key >= -(2**63)]
        con.register("wanted", pa.table({"k": pa.array(wanted, pa.int64())}))
        rows = con.execute("SELECT k FROM t JOIN wanted USING (k) ORDER BY k").fetchall()
        assert rows == sorted((key,) for key in stored * 3 if key in wanted)
