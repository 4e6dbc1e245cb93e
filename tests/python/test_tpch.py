"""The 22 TPC-H queries give DuckDB's answers."""

import os
import re

import pytest

from benchmarks.answers import difference
from benchmarks.model import quoted
from benchmarks.workloads import tpch
from benchmarks.workloads.query_texts import query_texts

SCALES = [0.01, 1, 10] if os.environ.get("THRESHER_TEST_FULL") else [0.01]

#: For each query, constants of its text and what takes their place.
OTHER_PARAMETERS = {
    1: {"1998-09-02": "1995-06-17"},
    2: {"= 15": "= 38", "BRASS": "STEEL", "EUROPE": "ASIA"},
    3: {"BUILDING": "MACHINERY", "1995-03-15": "1995-03-29"},
    4: {"1993-07-01": "1997-05-01", "1993-10-01": "1997-08-01"},
    5: {"ASIA": "MIDDLE EAST", "1994-01-01": "1996-01-01", "1995-01-01": "1997-01-01"},
    6: {"1994-01-01": "1997-01-01", "1995-01-01": "1998-01-01", "0.05": "0.01", "0.07": "0.03", "24": "25"},
    7: {"FRANCE": "UNITED STATES", "GERMANY": "MOZAMBIQUE"},
    8: {"BRAZIL": "CHINA", "AMERICA": "ASIA", "ECONOMY ANODIZED STEEL": "PROMO BRUSHED COPPER"},
    9: {"green": "lace"},
    10: {"1993-10-01": "1994-06-01", "1994-01-01": "1994-09-01"},
    11: {"GERMANY": "KENYA", "0.0001000000": "0.0000100000"},
    12: {"MAIL": "REG AIR", "SHIP": "FOB", "1994-01-01": "1993-01-01", "1995-01-01": "1994-01-01"},
    13: {"special": "pending", "requests": "deposits"},
    14: {"1995-09-01": "1993-02-01", "1995-10-01": "1993-03-01"},
    15: {"1996-01-01": "1997-07-01", "1996-04-01": "1997-10-01"},
    16: {"Brand#45": "Brand#12", "MEDIUM POLISHED": "LARGE PLATED", "49": "2", "36": "50"},
    17: {"Brand#23": "Brand#14", "MED BOX": "SM PACK"},
    18: {"300": "250"},
    19: {"Brand#12": "Brand#51", "Brand#23": "Brand#32", "Brand#34": "Brand#15", "AIR REG": "REG AIR"},
    20: {"forest": "lemon", "1994-01-01": "1996-01-01", "1995-01-01": "1997-01-01", "CANADA": "EGYPT"},
    21: {"SAUDI ARABIA": "PERU"},
    22: {"'13'": "'10'", "'31'": "'34'", "'18'": "'21'"},
}


def assert_same_answer(con, duck, folder, sql):
    for table in tpch.TABLES:
        for connection in (con, duck):
            connection.execute(f"CREATE VIEW {table} AS SELECT * FROM {quoted(folder / f'{table}.parquet')}")
    expected, actual = duck.sql(sql), con.sql(sql)
    assert actual.types == [str(sql_type) for sql_type in expected.types]
    assert difference(sql, expected.columns, expected.fetchall(), actual.fetchall()) is None


@pytest.mark.parametrize("number", range(1, 23))
@pytest.mark.parametrize("writer", tpch.WRITERS)
@pytest.mark.parametrize("scale", SCALES)
def test_standard_parameters(con, duck, scale, writer, number):
    assert_same_answer(con, duck, tpch.generate(scale, writer), query_texts("tpch")[number])


@pytest.mark.parametrize("number", range(1, 23))
@pytest.mark.parametrize("scale", SCALES)
def test_other_parameters(con, duck, scale, number):
    sql, replacements = query_texts("tpch")[number], OTHER_PARAMETERS[number]
    assert all(old in sql for old in replacements)
    sql = re.sub("|".join(map(re.escape, replacements)), lambda found: replacements[found[0]], sql)
    assert_same_answer(con, duck, tpch.generate(scale), sql)
