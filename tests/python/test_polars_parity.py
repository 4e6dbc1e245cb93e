"""A method with a name of Polars gives the values of Polars, on generated data."""

import inspect
import math
import sys
from functools import cache, wraps
from pathlib import Path

import polars as pl
import polars.selectors
import pytest

import thresher as th
from tests.python import polars_cases as cases
from thresher._left_out import LEFT_OUT

ROWS = 120

pytestmark = pytest.mark.filterwarnings(
    "ignore:`cut` is deprecated", "ignore::polars.exceptions.PolarsInefficientMapWarning"
)


@cache
def frames(m, rows=ROWS):
    """The session's zone is none of the columns', so that to use it in their place is to fail."""
    tables = [cases.generate(1, rows), cases.generate(2, 12)]
    if m is pl:
        return [pl.DataFrame(table).cast({"e": pl.Enum(cases.LEVELS)}) for table in tables]
    connection = th.connect(threads=2)
    connection.execute("SET TimeZone = 'Asia/Kolkata'")
    return [connection.from_arrow(table) for table in tables]


def build(m, text, rows=ROWS):
    a, b = frames(m, rows)
    names = (
        {name: m.col(name) for name in a.columns}
        | cases.CONSTANTS
        | {"m": m, "cs": m.selectors, "a": a, "b": b}
    )
    return eval(compile(text, "<case>", "eval"), names)


def family(dtype):
    """Widths differ, as the types are SQL's. All else about a type must be the same."""
    if isinstance(dtype, pl.List):
        return [family(dtype.inner)]
    if isinstance(dtype, pl.Struct):
        return {field.name: family(field.dtype) for field in dtype.fields}
    if isinstance(dtype, pl.Datetime):
        return f"datetime in {dtype.time_zone}"
    if dtype.is_integer() or dtype.is_float():
        return "integer" if dtype.is_integer() else "float"
    return str(dtype if isinstance(dtype, pl.Enum) else dtype.base_type())


def values_of(series):
    """Python's times would drop the nanoseconds, and compare a repeated hour as equal."""
    if isinstance(series.dtype, pl.Datetime):
        series = series.dt.epoch("ns")
    elif isinstance(series.dtype, pl.Duration):
        series = series.dt.total_nanoseconds()
    return (series.to_physical() if series.dtype == pl.Time else series).to_list()


def same(ours, theirs, tolerance):
    if isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        return len(ours) == len(theirs) and all(
            same(*pair, tolerance) for pair in zip(ours, theirs, strict=True)
        )
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=1e-12) or repr(ours) == repr(theirs)
    return ours == theirs


def assert_same(ours, theirs, *, ordered=True):
    ours = ours.to_polars()
    # An expression that starts with a constant is named after its first column.
    assert ours.columns == theirs.columns or theirs.columns == ["literal"]
    assert list(map(family, ours.dtypes)) == list(map(family, theirs.dtypes))
    tolerance = 1e-6 if pl.Float32 in theirs.dtypes else 1e-11
    rows = [list(zip(*map(values_of, frame), strict=True)) for frame in (ours, theirs)]
    pairs = zip(*(rows if ordered else [sorted(each, key=repr) for each in rows]), strict=True)
    assert [(place, *pair) for place, pair in enumerate(pairs) if not same(*pair, tolerance)][:3] == []


def check(text, *, rows=ROWS, ordered=True):
    assert_same(build(th, text, rows), build(pl, text, rows), ordered=ordered)


@pytest.mark.parametrize("text", cases.EXPRESSIONS)
def test_expression(text):
    # A constant alone is one row in Polars.
    check(
        f"a.with_columns(result={text}).select('result')" if text.startswith("m.lit") else f"a.select({text})"
    )


@pytest.mark.parametrize("text", cases.AGGREGATES)
def test_aggregate(text):
    check(f"a.group_by('k', w=i % 3).agg({text})", ordered=False)
    check(f"a.select({text})")
    check(f"a.select({text})", rows=0)


@pytest.mark.parametrize("text", cases.SELECTIONS)
def test_selection(text):
    check(f"a.select({text})")
    check(
        f"a.group_by('k', maintain_order=True).agg(({text}).name.suffix('_'))"
        if "m.col" in text
        else f"a.group_by('k', maintain_order=True).agg(w={text})"
    )


@pytest.mark.parametrize("text", cases.VERBS_IN_ORDER)
def test_verb_with_an_order(text):
    check(text)


@pytest.mark.parametrize("text", cases.VERBS_IN_ANY_ORDER)
def test_verb(text):
    check(text, ordered=False)


@pytest.mark.parametrize("text", cases.VALUES)
def test_value(text):
    assert repr(build(th, text)) == repr(build(pl, text))


#: Thresher's way, and that of Polars, where docs/migration.md lists a difference or Polars asks for more.
PAIRS = [
    *(
        (f"a.select({c}.quantile(0.3))", f"a.select({c}.quantile(0.3, 'linear'))")
        for c in ["n", "f", "price"]
    ),
    ("a.select(l.list.get(n))", "a.select(l.list.get(n, null_on_oob=True))"),
    ("a.select(n.is_in(b.select('n')))", "a.select(n.is_in(b['n'].implode()))"),
    ("a.select(n.is_in(b.head(0).select('n')))", "a.select(n.is_in(b['n'].head(0).implode()))"),
    ("a.filter(n.is_in(b.select('n')))", "a.filter(n.is_in(b['n'].implode()))"),
    ("a.filter(~n.is_in(b.select('n')))", "a.filter(~n.is_in(b['n'].implode()))"),
    ("a.select(n.mode(), (id % 7 > 0).mode())", "a.select(n.mode().first(), (id % 7 > 0).mode())"),
    ("a.select(id.filter(id == id.max()).any_value())", "a.select(id.max())"),
    ("a.select('id', 'l').explode('l')", "a.select('id', 'l').explode('l', empty_as_null=True)"),
    ("a.group_by('k').count()", "a.group_by('k').len('count')"),
    ("a.cache().collect()", "a.lazy().cache().collect()"),
]
for how in ["inner", "left", "right", "full"]:
    for keys, has_key_once in [("on='k'", True), ("left_on='n', right_on='k'", False)]:
        join = f"a.join(b, how='{how}', {keys}, %s).select(*a.columns, 'id_right')"
        PAIRS.append((join % "", join % f"coalesce={has_key_once}"))
for strategy in ["backward", "forward"]:
    for option in ["by=None", "by='yes'", "allow_exact_matches=False"]:
        left, right = (f"{frame}.drop_nulls('n').sort(n, id)" for frame in "ba")
        join = f"{left}.join_asof({right}, on='n', strategy='{strategy}', {option}, %s)"
        PAIRS.append((join % "", join % "check_sortedness=False"))


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_what_is_asked_in_other_words(ours, theirs):
    assert_same(build(th, ours), build(pl, theirs), ordered=False)


def test_ties_keep_their_order_among_many_rows(con):
    many = con.sql("SELECT i, i * 7919 % 101 AS n FROM range(300000) r(i)").to_arrow()

    def results(m, frame):
        i, n = m.col("i"), m.col("n")
        yield frame.select(n.rank("ordinal"), i.shift().over(n % 2, order_by=n))
        for strategy in ("backward", "forward"):
            left = frame.head(101).sort("n")
            yield left.join_asof(frame.sort("n", "i"), on="n", strategy=strategy).sort("i")

    for ours, theirs in zip(results(th, con.from_arrow(many)), results(pl, pl.DataFrame(many)), strict=True):
        assert ours.to_polars().equals(theirs)


def counterparts():
    """Each of our owners of methods, with those of Polars."""
    ours, theirs = th.col("x"), pl.col("x")
    return [
        (th, [pl]),
        (th.DataFrame, [pl.DataFrame, pl.LazyFrame]),
        (th.GroupBy, [type(pl.DataFrame().group_by("x")), type(pl.LazyFrame().group_by("x"))]),
        (th.Expr, [pl.Expr]),
        (th.selectors, [pl.selectors]),
        *(
            (type(getattr(ours, name)), [type(getattr(theirs, name))])
            for name in ["str", "dt", "list", "struct", "name"]
        ),
    ]


def shared_methods():
    for owner, peers in counterparts():
        for name in dir(owner):
            method = getattr(owner, name)
            if not name.startswith("_") and inspect.isroutine(method):
                yield from ((owner, name, getattr(peer, name)) for peer in peers if hasattr(peer, name))


#: Hashes, samples and approximations are each engine's own.
OWN_VALUES = {"hash", "sample", "approx_n_unique"}
#: These move rows in or out, show a query, or take SQL, which is DuckDB's.
TRANSPORT = {
    "from_arrow", "from_pandas", "read_csv", "read_json", "read_parquet", "to_arrow", "to_pandas",
    "read_ipc", "read_ipc_stream", "read_ndjson", "scan_csv", "scan_ipc", "scan_ndjson", "scan_parquet",
    "read_avro", "read_delta", "scan_delta", "scan_iceberg", "read_excel", "write_excel",
    "sink_delta", "sink_iceberg", "write_delta", "write_iceberg",
    "sink_csv", "sink_ipc", "sink_ndjson", "sink_parquet", "write_ipc", "write_ndjson",
    "write_csv", "write_json", "write_parquet", "explain", "profile", "show", "sql", "sql_expr",
}  # fmt: skip


def test_every_method_with_a_name_of_polars_has_a_case(monkeypatch):
    untested = {(owner, name) for owner, name, _ in shared_methods() if name not in OWN_VALUES | TRANSPORT}

    def watch(owner, name):
        method = getattr(owner, name)

        @wraps(method)
        def watched(*arguments, **options):
            if sys._getframe(1).f_code.co_filename == "<case>":
                untested.discard((owner, name))
            return method(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    for owner, name in list(untested):
        watch(owner, name)
    verbs = [*cases.VERBS_IN_ORDER, *cases.VERBS_IN_ANY_ORDER, *(ours for ours, _ in PAIRS)]
    for text in [*cases.EXPRESSIONS, *cases.AGGREGATES, *cases.SELECTIONS, *cases.VALUES, *verbs]:
        build(th, text)
    assert sorted(f"{owner.__name__}.{name}" for owner, name in untested) == []


def left_out_of(owner):
    """Each name that is left out, with its advice."""
    title = {th: "thresher", th.selectors: "selectors"}.get(owner) or owner._owner
    return {name: advice for names, advice in LEFT_OUT.get(title, {}).items() for name in names.split()}


@pytest.mark.parametrize(("owner", "peers"), counterparts())
def test_every_name_of_polars_is_ours_or_is_left_out(owner, peers):
    names = {
        name for peer in peers for name in getattr(peer, "__all__", dir(peer)) if not name.startswith("_")
    }
    assert sorted(names - set(dir(owner))) == sorted(left_out_of(owner))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("m.Series", "DataFrame"),
        ("a.upsample", "date_range"),
        ("n.rle", "rle_id"),
        ("s.str.normalize", "nfc_normalize"),
        ("cs.array", "list"),
    ],
)
def test_what_is_left_out_names_the_nearest_thing(text, advice):
    with pytest.raises(th.NotSupportedError, match=f"{text.split('.')[-1]}. Use .*{advice}") as raised:
        build(th, text)
    assert isinstance(raised.value, AttributeError)


def test_the_manual_lists_what_is_left_out():
    page = (Path(__file__).parents[2] / "docs" / "migration.md").read_text()
    for owner, entries in LEFT_OUT.items():
        for names, advice in entries.items():
            assert f"| `{owner}` | {', '.join(f'`{name}`' for name in names.split())} | {advice} |" in page


def test_an_option_of_polars_is_never_taken_for_a_name():
    def keywords(method):
        return {
            each.name
            for each in inspect.signature(method).parameters.values()
            if each.kind is each.KEYWORD_ONLY
        }

    frame = th.DataFrame({"x": [{"u": 1}]})
    instances = {
        th: th,
        th.DataFrame: frame,
        th.GroupBy: frame.group_by("x"),
        type(frame["x"].struct): frame["x"].struct,
    }
    refused = set()
    for owner, name, theirs in shared_methods():
        ours = getattr(owner, name)
        if name not in TRANSPORT and inspect.getfullargspec(ours).varkw:
            for option in keywords(theirs) - keywords(ours):
                with pytest.raises(th.NotSupportedError, match=option):
                    getattr(instances[owner], name)(**{option: True})
                refused.add(option)
    assert refused == {"schema", "eager"}
    with pytest.raises(TypeError, match="alias"):
        frame.group_by(maintain_order="x")
