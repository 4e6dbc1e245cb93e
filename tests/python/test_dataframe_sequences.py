"""What the comparison with Polars does not reach: errors, large inputs, files, and DuckDB's names."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import thresher as th
from thresher import col


@pytest.fixture
def frame(con):
    return con.from_pydict(
        {"k": [1, 1, 2, None, None], "n": [3, None, 5, 7, 9], "s": ["a", "b", "c", "d", "e"]}
    )


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda f: f.with_columns(col("n").drop_nulls()), th.InvalidInputError, "changes the number of rows"),
        (lambda f: f.select(col("n").head(2) + col("k")), th.InvalidInputError, "changes the number of rows"),
        (lambda f: f.filter(col("n").head(2) > 0), th.InvalidInputError, "changes the number of rows"),
        (lambda f: f.select(col("n").head(2), col("k").head(3)), th.InvalidInputError, "one length"),
        (lambda f: f.select(th.int_range(3).sort()), th.NotSupportedError, "Select them first"),
        (lambda f: f.select(col("n").replace_strict({3: 1})), th.InvalidInputError, "a replacement for 5"),
        (lambda f: f.select(col("n").item()), th.InvalidInputError, "there are 5"),
        (lambda f: f.select(col("n").get(5, null_on_oob=False)), th.InvalidInputError, "there are 0"),
        (lambda f: f.select(col("s").str.decode("hex")), th.InvalidInputError, "two digits"),
        (lambda f: f.select(col("s") // 0), th.BinderError, r"matches //\("),
        (lambda f: f.select(col("n").ewm_mean(com=1, span=2)), th.InvalidInputError, "just one"),
        (lambda f: f.select(col("n").struct.unnest()), th.InvalidInputError, "cannot take a BIGINT"),
        (lambda f: f.select(col("n").map_elements(str)), TypeError, "return_dtype"),
        (lambda f: f.join(f, on="k", validate="m:1"), th.InvalidInputError, "the right side"),
        (
            lambda f: f.join(f, left_on="k", right_on="n", validate="1:1"),
            th.InvalidInputError,
            "the left side",
        ),
        (lambda f: f.group_by_dynamic("n", every="0i").len(), th.InvalidInputError, "positive"),
        (lambda f: f.rolling("n", period="soon").len(), th.InvalidInputError, "A span is"),
        (
            lambda f: f.rolling("n", period="2i").agg((col("k") - col("k").min()).sum()),
            th.NotSupportedError,
            "within",
        ),
    ],
)
def test_errors(frame, make, error, message):
    with pytest.raises(error, match=message):
        make(frame).fetchall()


def test_null_keys_repeat_only_if_they_match(frame):
    other = frame.filter(col("s") != "a")
    assert len(frame.join(other, on="k", validate="m:1")) == 3
    with pytest.raises(th.InvalidInputError, match="more than once"):
        frame.join(other, on="k", validate="m:1", nulls_equal=True).fetchall()


def test_rows_that_are_not_there(frame):
    with pytest.raises(IndexError):
        frame.row(5)
    with pytest.raises(th.InvalidInputError, match="are more"):
        frame.select("n").item()


def test_a_time_that_clocks_skip_or_repeat(con):
    for local, message in [
        (datetime(2021, 3, 14, 2, 30), "at no time"),
        (datetime(2021, 11, 7, 1, 30), "twice"),
    ]:
        with pytest.raises(th.InvalidInputError, match=message):
            con.from_pydict({"t": [local]}).select(
                col("t").dt.replace_time_zone("America/Chicago")
            ).fetchall()


def test_combine_keeps_the_local_date(con):
    zone = ZoneInfo("America/Chicago")
    evening = con.from_pydict({"t": [datetime(2021, 6, 1, 22, tzinfo=zone)]})
    assert evening.select(col("t").dt.combine(time(12, 30))).item() == datetime(
        2021, 6, 1, 12, 30, tzinfo=zone
    )


def test_a_name_that_looks_like_a_pattern_is_a_name_first(con):
    assert con.from_pydict({"^a$": [1], "a": [2]}).select(col("^a$")).fetchall() == [(1,)]


def test_many_rows(con):
    rows = con.sql("SELECT i, i % 7 AS k, CASE WHEN i % 11 > 0 THEN sin(i) END AS x FROM range(200000) r(i)")

    def results(m, frame):
        x = m.col("x")
        yield frame.with_columns(
            decayed=x.ewm_mean(span=30).over("k"), filled=x.interpolate(), ordered=x.sort(nulls_last=True)
        )
        yield frame.group_by_dynamic("i", every="1000i", period="2500i").agg(x.max())
        yield frame.rolling("i", period="300i").agg(x.min())

    for ours, theirs in zip(results(th, rows), results(pl, rows.to_polars()), strict=True):
        np.testing.assert_allclose(ours.to_numpy(), theirs.to_numpy(), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "options",
    [
        {"null_values": ["-", "none"]},
        {"null_values": "-", "schema_overrides": {"id": "String"}},
        {"schema": {"id": "Float64", "size": "String", "name": "String"}},
        {"infer_schema": False},
        {"n_rows": 2, "row_index_name": "place", "row_index_offset": 1, "infer_schema_length": 0},
        {"new_columns": ["a", "b", "c"], "null_values": "-"},
        {"has_header": False, "skip_rows": 1, "new_columns": ["a", "b", "c"], "null_values": "-"},
    ],
)
def test_the_keywords_of_polars_for_csv(tmp_path, options):
    path = tmp_path / "rows.csv"
    path.write_text("id;size;name\n1;-;'a;b'\n# a note\n2;7;none\n3;8;c\n")
    options = options | {"separator": ";", "quote_char": "'", "comment_prefix": "#"}

    def read(m):
        typed = {
            key: {name: getattr(m, kind) for name, kind in value.items()}
            for key, value in options.items()
            if isinstance(value, dict)
        }
        return m.scan_csv(path, **options | typed).collect().to_dicts()

    assert read(th) == read(pl)


@pytest.mark.parametrize("kind", ["parquet", "csv", "ndjson", "ipc"])
def test_sinks_and_scans(frame, tmp_path, kind):
    path = tmp_path / "rows"
    getattr(frame, f"sink_{kind}")(path)
    assert getattr(pl, f"scan_{kind}")(path).collect().rows() == frame.rows()
    assert getattr(th, f"scan_{kind}")(path, n_rows=2).rows() == frame.head(2).rows()
    assert getattr(th, f"read_{kind}")(path, columns=["s", "k"]).rows() == frame.select("s", "k").rows()


def test_the_names_of_duckdb(con, duck, frame):
    sql = "SELECT * FROM (VALUES (1, 1.5::DOUBLE, 'a', true), (NULL, 2, NULL, NULL)) t(n, x, s, yes)"
    ours, theirs = con.sql(sql).fetchnumpy(), duck.sql(sql).fetchnumpy()
    assert {name: (array.dtype, array.tolist()) for name, array in ours.items()} == {
        name: (array.dtype, array.tolist()) for name, array in theirs.items()
    }
    assert th.execute(sql).fetchdf().equals(con.sql(sql).to_pandas())
    assert isinstance(reader := con.execute(sql).arrow(), pa.RecordBatchReader)
    assert reader.read_all().equals(con.sql(sql).fetch_arrow_table())

    con.execute("CREATE SCHEMA kept")
    for name, in_sql in [("odd name", '"odd name"'), ("kept.numbers", "kept.numbers")]:
        frame.select("n").to_table(name)
        frame.select("k").insert_into(name)
        assert con.execute(f"SELECT count(*), sum(n) FROM {in_sql}").fetchall() == [(10, 28)]
