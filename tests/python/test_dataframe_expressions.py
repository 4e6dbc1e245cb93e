"""The methods of expressions. Those that Polars has too are in test_polars_parity.py."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy
import pandas
import pyarrow as pa
import pytest

import thresher as th
from thresher import col

DATA = {
    "n": [7, -7, 0, 12, None],
    "d": [2, 3, -5, -4, 1],
    "f": [2.5, -7.25, float("nan"), 0.0, None],
    "b": [True, False, True, None, None],
    "s": ["Oat 12", "  ry.e ", "", "日本語a1b22", None],
    "t": [
        datetime(2024, 2, 29, 13, 45, 59),
        datetime(1999, 12, 31),
        datetime(2023, 1, 1),
        datetime(1969, 7, 20, 20),
        None,
    ],
    "l": [[3, 1, 2], [5], [4, 4], [9, 8, 7, 6], None],
    "p": [{"a": 1, "z": "x"}] * 4 + [None],
}


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        (col("n") ** 30, "Overflow"),
        (col("n") ** col("d"), "cast the base"),
        ((col("d") * 2**20).product(), "Overflow in product"),
        (col("t").diff().dt.day(), "total_days"),
        (col("t").diff() * 2**40, "Overflow"),
        (col("t").dt.truncate("1mo1d"), "mix of months"),
        (col("t").dt.truncate("0d"), "positive"),
        (col("t").dt.strftime("%Z"), "%Z"),
        (th.lit("1.5").cast(int), "only digits"),
        (th.lit("a").cast("ENUM('a')") < "b", "'b'"),
    ],
)
def test_what_has_no_right_value_is_an_error(expr, words):
    with pytest.raises(th.Error, match=words):
        th.DataFrame(DATA).select(expr).fetchall()


def test_a_sort_of_elements_is_refused():
    with pytest.raises(th.NotSupportedError, match="element"):
        col("l").list.eval(th.element().sort())


def value_of(expr):
    return th.DataFrame(DATA).limit(1).select(expr).fetchall()[0][0]


@pytest.mark.parametrize(
    "value",
    [
        None,
        True,
        2**70,
        0.1,
        Decimal("1.50"),
        "it's",
        b"\0",
        date(2024, 1, 2),
        time(1, 2),
        timedelta(3),
        [1, None],
        {"a": 1},
    ],
)
def test_a_constant_comes_back_as_it_was(value):
    assert repr(value_of(th.lit(value))) == repr(value)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (th.call("levenshtein", col("s"), "Oat 1"), 1),
        (th.call("struct_pack", a=col("n")), {"a": 7}),
        (th.call("arg_max", col("s"), col("n")), "Oat 12"),
        (th.call("ntile", 4).over(order_by=col("n").desc()), 1),
        (th.sql_expr("n * d AS product") + 1, 15),
        (th.when(n=7).then("seven").otherwise("other"), "seven"),
        (col("l")[-1] + col("p")["a"], 3),
        (col("n").is_in(pa.array([7])), True),
        (col("d").is_in([pandas.NA]), False),
        (numpy.int64(3) * col("n"), 21),
        (col("s").str.like("O_t%") & col("s").str.ilike("oAT%"), True),
        (col("p").struct.with_fields(a=col("n"), new=1), {"a": 7, "z": "x", "new": 1}),
        (col("l").list.concat([0]), [3, 1, 2, 0]),
        (col("n").cast(pa.decimal128(5, 2)), Decimal("7.00")),
        (col("l").cast(list[str]), ["3", "1", "2"]),
        (col("n").quantile(0.5) + col("n").mode() + col("n").approx_n_unique(), 15),
        (col("n").hash() == th.hash_rows(pa.array([7]))[0].as_py(), True),
    ],
)
def test_what_polars_lacks(expr, expected):
    assert value_of(expr) == expected
