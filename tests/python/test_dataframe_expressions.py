"""The methods of expressions. Where Polars has the same one, it is the reference."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy
import polars as pl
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

AS_IN_POLARS = """
n + d; 1 - n; n * f; n / d; 9 / d; n // d; n % d; -9 // d; 9 % d; f // 2; f % 2; f % -2; f ** 2; -n; abs(n)
n & 3; n == 7; n != d; n < d; 0 <= n; b & (n > 0); b | (n > 0); ~b; s + s; "x" + s; n.eq_missing(None)
n.ne_missing(7); n.is_null(); f.is_not_null(); f.is_nan(); n.fill_null(d); f.fill_nan(0.5); n.is_in([7, 0])
d.is_in([]); d.is_in(l); n.is_between(0, 7); n.is_between(0, 7, "left"); n.is_between(0, 7, "none")
n.clip(0, 9); n.clip(upper_bound=1); f.floor(); f.ceil(); (f / 3).round(2); d.abs().sqrt(); d.exp()
d.abs().log(); d.abs().log(2); n.cast(m.String); n.cast(m.Float64); s.cast(m.Int64, strict=False)
b.cast(int); m.when(n > 0).then(d).when(n < 0).then(m.lit(9)).otherwise(-d); m.when(b).then(n)
m.coalesce("n", "d"); m.concat_str("d", "d", separator="-"); m.struct("n", e=d + 1); s.str.len_chars()
s.str.len_bytes(); s.str.to_uppercase(); s.str.to_lowercase(); s.str.reverse(); s.str.contains("at")
s.str.contains(r"\\d$"); s.str.contains(".", literal=True); s.str.starts_with("O"); s.str.ends_with("2")
s.str.slice(1, 2); s.str.slice(2); s.str.slice(-3); s.str.slice(-3, 2); s.str.slice(1, 0); s.str.head(2)
s.str.tail(2); s.str.strip_chars(); s.str.strip_chars_start(); s.str.strip_chars_end("2 ")
s.str.pad_start(7, "*"); s.str.pad_end(3); s.str.replace(r"(\\d)", "<${1}>")
s.str.replace_all(r"\\d", "\\\\"); s.str.replace_all(".", "$1", literal=True); s.str.extract(r"(\\d+)")
s.str.extract_all(r"\\d+"); s.str.split(" "); s.str.join("|"); t.dt.year(); t.dt.quarter(); t.dt.month()
t.dt.week(); t.dt.day(); t.dt.weekday(); t.dt.ordinal_day(); t.dt.hour(); t.dt.minute(); t.dt.second()
t.dt.date(); t.dt.time(); t.dt.date().dt.month_end(); t.dt.strftime("%d/%m/%Y %H"); t.dt.truncate("1mo")
t.dt.truncate("1w"); t.dt.truncate("15m"); t.dt.truncate("1y"); t.dt.offset_by("-1y2d")
t + timedelta(hours=3); t > date(2000, 1, 1); (t - datetime(2000, 1, 1)).dt.total_seconds()
t.dt.strftime("%d.%m.%Y").str.to_date("%d.%m.%Y"); s.str.to_datetime("%Y-%m-%d", strict=False); l.list.len()
l.list.sum(); l.list.mean(); l.list.min(); l.list.max(); l.list.first(); l.list.last(); l.list.reverse()
l.list.get(0); l.list.get(-1); l.list.get(n * 0); l.list.contains(4); l.list.slice(1, 2); l.list.slice(-1)
l.list.sort(descending=True); l.list.unique().list.sort(); l.list.eval(m.element() * 2)
l.list.filter(m.element() > 3); s.str.split(" ").list.join("_"); p.struct.field("z"); p.struct["a"]
n.product(); n.min(); n.var(); n.null_count(); n.len(); b.any(); b.all(); n.implode(); n.cum_count()
n.cum_min(); n.shift(1, fill_value=0)
n & d & 7; n | d; n ^ 1; ~n; b ^ (d > 0); m.sum("n", "d"); m.max("s"); m.mean("d"); m.min("t")
n.rolling_sum(2); n.rolling_min(2)
"""


def comparable(values):
    return ["nan" if v != v else round(v, 9) if isinstance(v, float) else v for v in values]


@pytest.mark.parametrize(
    "text", [text.strip() for line in AS_IN_POLARS.split("\n") for text in line.split(";") if text]
)
def test_the_name_and_the_values_are_those_of_polars(text):
    def build(m):
        expr = eval(
            text,
            {"m": m, "date": date, "datetime": datetime, "timedelta": timedelta}
            | {c: m.col(c) for c in DATA},
        )
        return m.DataFrame(DATA).select(expr)

    ours, theirs = build(th).to_pydict(), build(pl).to_dict(as_series=False)
    assert [comparable(values) for values in ours.values()] == [comparable(v) for v in theirs.values()]
    # An expression that starts with a constant is named after its first column.
    assert list(ours) == list(theirs) or list(theirs) == ["literal"]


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
