"""The verbs of DataFrames. Where Polars has the same one, it is the reference."""

import random
import threading
from datetime import date
from decimal import Decimal
from functools import reduce
from operator import or_

import polars as pl
import pyarrow as pa
import pytest

import thresher as th
from thresher import col


def sample_data(seed, rows, *, unique="id"):
    rng = random.Random(seed)

    def values(choices):
        return [rng.choice([*choices, None]) for _ in range(rows)]

    return {
        unique: rng.sample(range(10 * rows), rows),
        "k": values(range(5)),
        "s": values("abc"),
        "x": values(range(-9, 10)),
    }


LEFT, RIGHT = sample_data(1, 300), sample_data(2, 8, unique="other")


def rows_of(frame, *, ordered=True):
    rows = frame.rows() if isinstance(frame, pl.DataFrame) else frame.fetchall()
    rows = [tuple(round(value, 9) if isinstance(value, float) else value for value in row) for row in rows]
    return frame.columns, rows if ordered else sorted(
        rows,
        key=lambda row: [
            (v is None, v or 0) if not isinstance(v, list | str) else (False, repr(v)) for v in row
        ],
    )


def both(build, **options):
    ours = build(th, th.DataFrame(LEFT), th.DataFrame(RIGHT))
    theirs = build(pl, pl.DataFrame(LEFT), pl.DataFrame(RIGHT))
    assert rows_of(ours, **options) == rows_of(theirs, **options)


ORDERED = {
    "select": lambda m, a, _: a.select("s", m.col("x") * 2, one=m.lit(1), other="k"),
    "several": lambda m, a, _: a.select(m.col("k", "x") + 1, m.all().exclude("s", "id").name.suffix("_old")),
    "with_columns": lambda m, a, _: a.with_columns(x=m.col("k"), k=m.col("x"), y=m.col("x") - 1),
    "chained": lambda m, a, _: (
        a.with_columns(y=m.col("x") + 1).with_columns(z=m.col("y"), x=0).with_columns(y=7)
    ),
    "filter": lambda m, a, _: a.filter((m.col("x") > 0) | m.col("x").is_null(), s="a"),
    "drop": lambda m, a, _: a.drop("k", "x").rename({"s": "id", "id": "s"}).drop_nulls(),
    "sort": lambda m, a, _: a.sort(
        "k", -m.col("x"), "id", descending=[True, False, True], nulls_last=[False, True, True]
    ).head(70),
    "aggregates": lambda m, a, _: a.select(
        m.col("x").sum(), m.col("k").n_unique(), m.len(), m.col("s").last()
    ),
    "broadcast": lambda m, a, _: a.select("id", m.col("x") - m.col("x").mean()).filter(
        m.col("id") > m.col("id").median()
    ),
    "over": lambda m, a, _: a.with_columns(
        (m.col("x") / m.col("x").abs().sum()).over("k", "s"), first=m.col("id").first().over("s")
    ),
    "running": lambda m, a, _: a.select(
        m.col("x").cum_sum().over("k"),
        a=m.col("x").shift(-2).over("s", order_by="id"),
        b=m.col("x").forward_fill(),
        c=m.col("x").rolling_mean(3),
        d=m.col("x").diff().cum_max(),
        e=m.col("x").rolling_max(4, min_samples=1),
    ),
    "ranks": lambda m, a, _: a.select(
        [
            m.col("x").rank(how, descending=True).over("k").alias(how)
            for how in ["average", "min", "max", "dense"]
        ]
    ),
    "top of each": lambda m, a, _: (
        a.sort("id").filter(m.col("id").rank("ordinal").over("s") <= 2).with_row_index("n", 5)
    ),
    "concat": lambda m, a, b: m.concat([a, b, a], how="diagonal"),
}

UNORDERED = {
    "group_by": lambda m, a, _: a.group_by("k", big=m.col("x") > 3).agg(
        m.col("x").mean(), m.col("s").count(), n=m.len(), spread=m.col("id").std()
    ),
    "in order": lambda m, a, _: (
        a.sort("id").group_by("k").agg("x", m.col("s").first(), m.col("id").diff().max())
    ),
    "nested": lambda m, a, _: a.group_by("s").agg(
        (m.col("x") - m.col("x").min()).sum(), m.col("id").filter(m.col("k") == 1).max()
    ),
    "each": lambda m, a, _: a.group_by("s").max(),
    "unique": lambda m, a, _: a.select("k", "s").unique(),
    "keep last": lambda m, a, _: a.unique(["k", "s"], keep="last"),
    "cross": lambda m, a, b: a.join(b, how="cross", suffix="_b"),
    "null keys": lambda m, a, b: a.join(b, on=["k", "s"], nulls_equal=True),
    "pivot": lambda m, a, _: (
        a.drop_nulls("s")
        .pivot("s", index="k", values="x", aggregate_function="max")
        .select("k", "a", "b", "c")
    ),
    "unpivot": lambda m, a, _: a.unpivot(["k", "x"], index="id"),
}


@pytest.mark.parametrize("name", ORDERED)
def test_rows_and_their_order_are_those_of_polars(name):
    both(ORDERED[name])


@pytest.mark.parametrize("name", UNORDERED)
def test_rows_are_those_of_polars(name):
    both(UNORDERED[name], ordered=False)


@pytest.mark.parametrize("how", ["inner", "left", "right", "full", "semi", "anti"])
def test_joins_are_those_of_polars(how):
    def join(m, a, b, coalesce, **keys):
        joined = a.join(b, how=how, **keys, **({"coalesce": coalesce} if m is pl else {}))
        return joined.select(sorted(joined.columns))

    both(lambda *frames: join(*frames, True, on="k"), ordered=False)
    both(lambda *frames: join(*frames, False, left_on="x", right_on="k"), ordered=False)


@pytest.mark.parametrize("strategy", ["backward", "forward"])
def test_join_asof_is_that_of_polars(strategy):
    def join(m, a, b):
        options = {"check_sortedness": False} if m is pl else {}
        return a.sort("id").join_asof(
            b.with_columns(id=m.col("other") * 40).sort("id"), on="id", by="s", strategy=strategy, **options
        )

    both(join, ordered=False)


def test_a_join_takes_a_condition_and_two_suffixes():
    a, b = th.DataFrame({"k": [1, 2], "v": [5, 5]}), th.DataFrame({"k": [1, 2], "v": [9, 0]})
    joined = a.join(b, on="k", how="left", suffixes=("_a", "_b"), where=col("v_a") < col("v_b")).sort("k")
    assert joined.to_pydict() == {"k": [1, 2], "v_a": [5, 5], "v_b": [9, None]}


@pytest.mark.parametrize("spills", ["false", "true"])
def test_the_order_of_many_rows_outlasts_windows(con, spills):
    con.execute(f"SET debug_spill = {spills}")
    numbers = con.sql("SELECT i FROM range(300000) r(i) ORDER BY i DESC")
    result = numbers.with_columns(step=col("i").diff().over(col("i") % 7)).with_row_index()
    assert result.filter((col("index") + col("i") != 299999) | (col("step") != -7)).count_rows() == 0


def test_lists_and_structs_become_rows_and_columns():
    frame = th.DataFrame({"n": [1, 2, 3], "l": [[1, 2], [], None], "p": [{"a": 1, "b": "x"}] * 3})
    assert frame.explode("l").unnest("p").to_pydict() == {
        "n": [1, 1, 2, 3],
        "l": [1, 2, None, None],
        "a": [1] * 4,
        "b": ["x"] * 4,
    }


def test_lists_that_explode_together_must_be_equally_long():
    frame = th.DataFrame({"a": [[1, 2], [], [3]], "b": [[4, 5], None, [6, 7]]})
    assert frame.limit(2).explode("a", "b").fetchall() == [(1, 4), (2, 5), (None, None)]
    with pytest.raises(th.InvalidInputError, match="'a' and 'b' differ"):
        frame.explode("a", "b").fetchall()


def test_pivot_names_its_columns_after_the_values():
    frame = th.DataFrame({"row": [1] * 4, "key": ["a", "A", None, ""], "v": [1, 2, 3, 4]})
    assert frame.pivot("key", index="row").to_pydict() == {
        "row": [1],
        '""': [4],
        "A": [2],
        "a_1": [1],
        "null": [3],
    }
    with pytest.raises(th.InvalidInputError, match="aggregate_function"):
        frame.concat(frame).pivot("key", values="v").collect()


def test_describe_gives_a_row_for_each_statistic():
    assert th.DataFrame({"x": [1, 2, 3, None], "s": ["b", "a", None, None]}).describe().to_pydict() == {
        "statistic": ["count", "null_count", "mean", "std", "min", "25%", "50%", "75%", "max"],
        "x": [3, 1, 2, 1, 1, 1.5, 2, 2.5, 3],
        "s": ["2", "2", None, None, "a", None, None, None, "b"],
    }


def test_sample_and_limit():
    numbers = th.sql("FROM range(10000)")
    assert (
        numbers.sample(7, seed=1).fetchall()
        == numbers.sample(7, seed=1).fetchall()
        != numbers.head(7).fetchall()
    )
    assert numbers.sample(7).distinct().count_rows() == 7
    assert 800 < numbers.sample(fraction=0.1, seed=3).count_rows() < 1200
    assert numbers.limit(2, offset=5).fetchall() == [(5,), (6,)]
    assert [len(batch) for batch in numbers.iter_batches(4000)] == [4000, 4000, 2000]


@pytest.mark.parametrize(
    "verb",
    [
        lambda f: f.select("totl"),
        lambda f: f.with_columns(x=col("totl") + 1),
        lambda f: f.filter(col("totl").sum().over("id") > 1),
        lambda f: f.filter("totl > 1"),
        lambda f: f.drop("totl"),
        lambda f: f.rename({"totl": "x"}),
        lambda f: f.group_by("totl"),
        lambda f: f.group_by("id").agg(col("totl").sum()),
        lambda f: f.join(f, on="totl"),
        lambda f: f.join_asof(f, on="totl"),
        lambda f: f.sort("totl"),
        lambda f: f.distinct("totl"),
        lambda f: f.explode("totl"),
        lambda f: f.pivot("totl", index="id"),
        lambda f: f.unpivot("totl"),
        lambda f: f["totl"],
    ],
)
def test_a_wrong_name_fails_at_its_verb(verb):
    with pytest.raises(th.BinderError, match=r'no column named "totl".*total'):
        verb(th.DataFrame({"id": [1], "total": [2]}))


@pytest.mark.parametrize(
    ("verb", "words"),
    [
        (lambda f: f.select("id", col("id") + 1), "alias"),
        (lambda f: f.drop("id", "s"), "at least one column"),
        (lambda f: f.filter(col("id") > 0 and col("id") < 5), "parentheses"),
        (lambda f: f.filter("id > 0 FROM t"), "more than one expression"),
        (lambda f: f.join(f), "needs on"),
        (lambda f: f.join(f, on="id", how="sideways"), "'inner', 'left'"),
        (lambda f: f.join(pa.table(f), on="id"), "from_arrow"),
        (lambda f: f.concat(f.drop("s")), "diagonal"),
        (lambda f: f.explode("s"), "not a list"),
        (lambda f: f.sort("id", descending=[True, False]), "descending"),
        (lambda f: f.limit(-1), "limit"),
        (lambda f: f.sample(0.5), "fraction"),
        (lambda f: f.concat([f]), "not a list"),
        (lambda _: th.udf(return_type=int)(abs)("id"), "col"),
        (lambda f: f.select(col("id").over("s")), "aggregate"),
        (lambda f: f.select(col("id").cast("wholenumber")), "wholenumber"),
    ],
)
def test_a_mistake_is_named(verb, words):
    with pytest.raises((th.Error, TypeError), match=words):
        verb(th.DataFrame({"id": [1], "s": ["a"]}))


def test_columns_may_come_as_generators_and_dicts():
    frame = th.DataFrame({"a": [1, 1], "b": [2, 2]}).select(col(name) + 1 for name in "ab")
    counted = frame.with_columns({"c": col("a")}).distinct("a", "b").group_by("c").count().sort(by="c")
    assert counted.to_pydict() == {"c": [2], "count": [1]}


def test_names_and_values_are_never_sql():
    name, value = 'a"b.c; --', "'); DROP TABLE t; --"
    frame = th.DataFrame({name: [value, "x"], "left": [1, 2]}).filter(col(name) == value)
    assert frame.join(frame, on=name).select(name, "left").to_pydict() == {name: [value], "left": [1]}


def test_frames_and_sql_mix(con):
    con.execute("CREATE TABLE t AS FROM range(5) r(n)")
    t = con.sql("FROM t WHERE n >= ?", params=[3]).with_columns(day=date(2024, 1, 2))
    other = con.sql("FROM t WHERE n >= ?", params=[4])
    assert t.join(other, on="n").fetchall() == [(4, date(2024, 1, 2))]
    assert t.sql("SELECT sum(n) FROM self").fetchall() == [(7,)]
    # The database's table comes before the variable, and a frame sees nothing of the query around it.
    assert con.sql("SELECT count(*) FROM t").fetchall() == [(5,)]
    assert con.sql("WITH t AS (SELECT 0 AS n) SELECT n FROM other").fetchall() == [(4,)]
    assert con.sql("SELECT count(*) FROM t, b", tables={"t": other, "b": t}).fetchall() == [(2,)]
    assert th.DataFrame({"n": [3, 9]}).filter(col("n").is_in(t.select("n"))).fetchall() == [(3,)]

    t.create_view("late")
    kept = t.collect()
    con.execute("INSERT INTO t SELECT n + 10 FROM other")
    assert (con.table("late").count_rows(), kept.count_rows()) == (3, 2)


def test_frames_of_two_connections_mix_once_one_is_collected(con):
    ours, theirs = con.sql("SELECT 1 AS n"), th.connect().sql("SELECT 1 AS n")
    with pytest.raises(th.InvalidInputError, match="collect"):
        ours.join(theirs, on="n")
    with pytest.raises(th.InvalidInputError, match="collect"):
        con.sql("FROM theirs")
    assert ours.join(theirs.collect(), on="n").fetchall() == [(1,)]


def test_collect_keeps_types_and_cache_computes_once(con):
    table = pa.table({"at": pa.array([1], pa.timestamp("ms", "Asia/Tokyo")), "price": [Decimal("1.5")]})
    assert con.from_arrow(table).collect().to_arrow() == table
    noise = con.sql("SELECT random() AS r FROM range(50)").cache()
    assert noise.join(noise, on="r").count_rows() == 50


def test_loops_of_verbs_work_or_are_refused():
    def run():
        wide = tall = deep = th.DataFrame({"x": [0]})
        for n in range(300):
            wide = wide.with_columns((col("x") + n).alias(f"c{n}"))
            tall = tall.concat(deep)
        outcomes.append((wide.fetchall()[0][-1], tall.count_rows()))
        with pytest.raises(th.InvalidInputError, match="collect"):
            for _ in range(10000):
                deep = deep.with_columns(col("x") + 1)
        outcomes.append(deep.fetchall()[0][0] > 240 and "x" in repr(deep))

    outcomes = []
    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    assert outcomes == [(299, 301), True]


def test_what_grows_without_bound_is_refused():
    frame = th.DataFrame({"x": [1]})
    assert frame.select(sum([col("x")] * 900)).fetchall() == [(900,)]
    assert frame.filter(reduce(or_, [col("x") == n for n in range(1500)])).count_rows() == 1
    with pytest.raises(th.InvalidInputError, match="1000 levels"):
        sum([col("x")] * 5000)
    doubled = col("x")
    with pytest.raises(th.InvalidInputError, match="parts"):
        for _ in range(60):
            doubled += doubled
    for _ in range(60):
        frame = frame.join(frame, on="x")
    with pytest.raises(th.BinderError, match="too large"):
        frame.collect()


@pytest.mark.parametrize("kind", ["parquet", "csv", "json"])
def test_what_is_written_reads_back(tmp_path, kind):
    path = tmp_path / f"it's here.{kind}"
    assert getattr(th.DataFrame(LEFT), f"write_{kind}")(path) == 300
    read = getattr(th, f"read_{kind}")
    assert read(path).to_pydict() == LEFT
    assert read([path, str(path)]).count_rows() == 600


def test_files_take_options_and_globs(tmp_path):
    frame = th.DataFrame({"country": ["NO", "PT"], "n": [1, 2]})
    frame.write_csv(tmp_path / "plain.txt", separator=";", include_header=False)
    assert (tmp_path / "plain.txt").read_text() == "NO;1\nPT;2\n"
    options = {"separator": ";", "has_header": False, "columns": {"c": "VARCHAR", "n": "DOUBLE"}}
    assert th.read_csv(tmp_path / "plain.txt", **options).to_pydict() == {"c": ["NO", "PT"], "n": [1.0, 2.0]}

    frame.write_parquet(tmp_path / "parts", partition_by="country", compression="zstd")
    assert th.read_parquet(tmp_path / "parts/*/*.parquet").filter(country="PT").select("n").fetchall() == [
        (2,)
    ]
    with pytest.raises(th.Error, match="compresion"):
        frame.write_parquet(tmp_path / "x.parquet", compresion="zstd")


def test_a_key_of_a_late_json_record_is_a_column(tmp_path):
    path = tmp_path / "events.jsonl"
    path.write_text('{"n": 1}\n' * 100_000 + '{"late": 2}\n')
    assert th.read_json(path).with_columns(n=0).drop_nulls().fetchall() == [(0, 2)]
    assert th.read_json(path, sample_size=10).columns == ["n"]


def test_a_preview_of_a_large_json_file_reads_its_start_and_costs_no_result_a_key(tmp_path):
    path = tmp_path / "events.jsonl"
    path.write_text(f'{{"n": 1, "text": "{"x" * 1000}"}}\n' * 20_000 + '{"late": 2}\n')
    first = th.read_json(path).limit(2)
    assert "late" not in repr(first)
    first.write_parquet(tmp_path / "first.parquet")
    assert th.read_parquet(tmp_path / "first.parquet").columns == first.columns == ["n", "text", "late"]
    assert "late" in repr(first)


@pytest.mark.parametrize("run", ["fetchall", "to_arrow", "collect", "show"])
def test_skipped_rows_give_a_warning_at_the_callers_line(tmp_path, run):
    path = tmp_path / "ragged.csv"
    path.write_text("a,b\n1,2\n3,4,5\n6,7\n")
    with pytest.warns(th.Warning, match="ragged") as given:
        getattr(th.read_csv(path, ignore_errors=True), run)()
    assert given[0].filename == __file__


@pytest.mark.parametrize("kind", ["parquet", "csv", "json"])
def test_values_stay_under_their_names_when_a_file_is_replaced(tmp_path, kind):
    path = tmp_path / f"t.{kind}"

    def write(**columns):
        getattr(th.DataFrame(columns), f"write_{kind}")(path)

    write(a=[1], b=[2])
    frames = [getattr(th, f"read_{kind}")(path), th.sql(f"FROM '{path}'").filter(col("a") > 0).head()]
    write(b=[20], a=[10])
    assert [(frame.columns, frame.fetchall()) for frame in frames] == [(["a", "b"], [(10, 20)])] * 2
    write(c=[3], b=["x"], a=[1])
    for frame in frames:
        assert frame.fetchall() == [(1, "x", 3)]
        assert frame.schema == {"a": "BIGINT", "b": "VARCHAR", "c": "BIGINT"}
    write(a=[1], d=[4])
    for frame in frames:
        with pytest.raises(th.BinderError, match="make it again"):
            frame.fetchall()


def test_is_in_a_frame_is_a_semi_join():
    frame = th.DataFrame({"x": [1, None]})
    assert "semi" in frame.filter(col("x").is_in(frame) & (col("x") > 0)).explain().lower()
