"""Narwhals' documented expressions and verbs give what they give on Polars."""

import datetime as dt
import inspect

import narwhals as nw
import polars as pl
import pytest
from narwhals import selectors
from polars.testing import assert_frame_equal

import thresher as th

ROWS = pl.DataFrame(
    {
        "i": [0, 1, 2, 3, 4, 5],
        "g": ["a", "b", "a", "b", "a", None],
        "n": [3, -1, None, 3, 8, 3],
        "x": [0.5, 2.25, None, 4.0, 9.5, 1.0],
        "s": [" Ab ", "cd ef", None, "", "12", "a.b"],
        "b": [True, False, None, True, True, False],
        "t": [dt.datetime(2024, 1, 31, 1, 2, 3, 4005) + dt.timedelta(hours=100 * i) for i in range(6)],
        "d": [dt.timedelta(seconds=90 * i, microseconds=i) for i in range(6)],
        "l": [[1, 2], [3, 3], [5, None], None, [7], [2, 1]],
        "r": [{"p": i} for i in range(6)],
    }
)
i, g, n, x, s, b, t, d, lists, r = map(nw.col, ROWS.columns)


def calls(owner, names, *arguments, **options):
    return {name: getattr(owner, name)(*arguments, **options) for name in names.split()}


def prefixed(prefix, cases):
    return {f"{prefix}.{name}": case for name, case in cases.items()}


ORDERED = (
    calls(x, "cum_count cum_max cum_min cum_prod cum_sum diff")
    | calls(n, "is_first_distinct is_last_distinct")
    | calls(x, "rolling_mean rolling_std rolling_sum rolling_var", 3, min_samples=2)
    | {
        "shift": n.shift(1),
        "fill_null forward": n.fill_null(strategy="forward"),
        "ewm_mean": x.ewm_mean(com=1),
    }
)
EXPRESSIONS = (
    {name: case.over(order_by="i") for name, case in ORDERED.items()}
    | calls(x, "abs ceil cos exp floor is_finite is_nan is_null log round sin sqrt rank")
    | calls(x, "count kurtosis len max mean median min n_unique null_count skew std sum var")
    | calls(n, "is_duplicated is_unique")
    | calls(b, "all any")
    | calls(x, "first last", order_by="i")
    | prefixed("str", calls(s.str, "len_chars strip_chars to_lowercase to_titlecase to_uppercase head tail"))
    | prefixed(
        "str", calls(s.str, "contains starts_with ends_with split strip_chars_start strip_chars_end", " ")
    )
    | prefixed("str", calls(s.str, "pad_start pad_end zfill slice", 3))
    | prefixed("str", calls(s.str, "replace replace_all", "[a-d]", "_"))
    | prefixed("dt", calls(t.dt, "date year month day hour minute second millisecond microsecond nanosecond"))
    | prefixed("dt", calls(t.dt, "ordinal_day weekday timestamp"))
    | prefixed("dt", calls(t.dt, "truncate offset_by", "1mo"))
    | prefixed(
        "dt",
        calls(d.dt, "total_minutes total_seconds total_milliseconds total_microseconds total_nanoseconds"),
    )
    | prefixed("list", calls(lists.list, "len min max mean median sum sort"))
    | prefixed(
        "name",
        calls(n.alias("Q").name, "keep to_lowercase to_uppercase") | calls(n.name, "prefix suffix", "_"),
    )
    | prefixed("selectors", calls(selectors, "all boolean numeric string datetime"))
    | calls(nw, "sum_horizontal mean_horizontal min_horizontal max_horizontal coalesce struct", n, x)
    | calls(nw, "all_horizontal any_horizontal", b, n > 0, ignore_nulls=True)
    | calls(nw, "corr cov", "n", "x")
    | {
        "operators": (-n + 1) * x / 2 - 7 // n % 3 + 2**i,
        "comparisons": ((n >= 3) & ~b) | (x != 1) ^ (s == ""),
        "alias": n.alias("m"),
        "any_value": nw.lit(1).alias("one") + (n * 0).any_value(ignore_nulls=True),
        "cast": n.cast(nw.String),
        "clip": n.clip(0, 5) + n.clip(0) + n.clip(upper_bound=2),
        "fill_nan": ((x - x) / (x - x)).fill_nan(1),
        "fill_null": n.fill_null(0),
        "is_between": n.is_between(3, 8, closed="left"),
        "is_close": x.is_close(2.2, abs_tol=0.1),
        "is_in": n.is_in([3, 4]),
        "mode": n.mode(keep="any"),
        "over": n - n.mean().over("g"),
        "quantile": x.quantile(0.3, "linear"),
        "replace_strict": n.replace_strict({3: "c"}, default="z"),
        "str.to_date": nw.lit("2024-01-02").str.to_date("%Y-%m-%d"),
        "str.to_datetime": t.dt.to_string("%F %T").str.to_datetime("%Y-%m-%d %H:%M:%S"),
        "str.to_time": t.dt.to_string("%T").str.to_time("%H:%M:%S"),
        "dt.to_string": t.dt.to_string("%d.%m.%Y"),
        "dt.replace_time_zone": t.dt.replace_time_zone("Asia/Tokyo"),
        "dt.convert_time_zone": t.dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo").dt.hour(),
        "list.contains": lists.list.contains(3),
        "list.get": lists.list.get(0),
        "list.unique": lists.list.unique(maintain_order=True),
        "struct.field": r.struct.field("p"),
        "name.map": n.name.map(str.upper),
        "selectors.by_dtype": selectors.by_dtype(nw.Int64) - selectors.matches("^i$"),
        "when": nw.when(n > 0).then(x).otherwise(-1),
        "concat_str": nw.concat_str(s, n, separator="-"),
        "format": nw.format("{}!", n),
        "exclude": nw.exclude("i", "g"),
        "nth": nw.nth(0, 2),
        "row count": nw.len(),
    }
)
VERBS = {
    "filter": lambda frame: frame.filter(n > n.mean()),
    "with_columns": lambda frame: frame.with_columns(m=n.max(), one=nw.lit(1)).drop("l").rename({"g": "h"}),
    "group_by": lambda frame: frame.group_by("g").agg(n.sum(), nw.len()).sort("g"),
    "group_by without NULL": lambda frame: frame.group_by("g", drop_null_keys=True).agg(x.mean()).sort("g"),
    "group_by expression": lambda frame: frame.group_by(i // 2).agg(x.max()).sort("i"),
    "unique": lambda frame: frame.unique("n", keep="last", order_by="i").sort("i"),
    "drop_nulls": lambda frame: frame.drop_nulls(["n"]).head(3),
    "sort": lambda frame: frame.sort("n", "i", descending=[True, False]),
    "top_k": lambda frame: frame.top_k(2, by="x").sort("i"),
    "explode": lambda frame: frame.select("i", "l").explode("l"),
    "unpivot": lambda frame: frame.unpivot(["i", "n"], index="s").sort("variable", "s"),
    "with_row_index": lambda frame: frame.with_row_index(order_by="t"),
    "concat": lambda frame: nw.concat([frame, frame.select("i")], how="diagonal"),
    "join_asof": lambda frame: frame.join_asof(frame.filter(i > 1).select("i", y=x), on="i").sort("i"),
    "cross join": lambda frame: frame.select("i").join(frame.select("i"), how="cross").sort("i", "i_right"),
} | {
    f"{how} join": lambda frame, how=how: (
        frame.select("i", "n")
        .join(frame.select("n", j=i).head(3), on="n", how=how)
        .pipe(lambda joined: joined.sort(joined.collect_schema().names()))
    )
    for how in ("inner", "left", "full", "semi", "anti")
}


def check(verb):
    ours = verb(nw.from_native(th.from_arrow(ROWS))).to_native()
    assert isinstance(ours, th.DataFrame)
    assert_frame_equal(
        ours.to_polars(), verb(nw.from_native(ROWS.lazy())).to_native().collect(), check_dtypes=False
    )


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_expression(name):
    check(lambda frame: frame.select(EXPRESSIONS[name]))


@pytest.mark.parametrize("name", VERBS)
def test_verb(name):
    check(VERBS[name])


def test_every_method_has_a_case():
    accessors = ["str", "dt", "list", "struct", "name"]
    names = [name for name, _ in inspect.getmembers(nw.Expr, inspect.isfunction)]
    names += [f"{each}.{name}" for each in accessors for name in dir(getattr(n, each))]
    missing = {name for name in names if not name.rpartition(".")[2].startswith("_")} - EXPRESSIONS.keys()
    # Narwhals allows the first three only on eager frames, and `pipe` never reaches a backend.
    assert missing == {"drop_nulls", "filter", "unique", "pipe", "map_batches", "bin_intervals"}


def test_schema_and_collect():
    frame = nw.from_native(th.from_arrow(ROWS))
    assert frame.collect_schema() == nw.from_native(ROWS).schema
    for backend in (None, "polars", "pandas"):
        assert frame.select(n.sum()).collect(backend).rows() == [(16,)]
