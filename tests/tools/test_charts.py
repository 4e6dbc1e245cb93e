"""Each charting library takes a frame as it is."""

import altair as alt
import matplotlib
import plotly.express as px
import pytest
import seaborn as sns
from matplotlib import pyplot

import thresher as th

matplotlib.use("Agg")


@pytest.fixture
def sales():
    yield th.sql("""
        SELECT 'shop ' || i % 3 AS shop, sum(i) AS units, sum(i * 0.5) AS revenue,
            DATE '2024-01-01' + min(i)::INT AS day
        FROM range(9) r(i) GROUP BY ALL ORDER BY shop""")
    pyplot.close("all")


def test_altair(sales):
    chart = alt.Chart(sales).mark_bar().encode(x="day", y="units", color="shop", size="revenue").to_dict()
    assert [chart["encoding"][channel]["type"] for channel in ("x", "y", "color", "size")] == [
        "temporal",
        "quantitative",
        "nominal",
        "quantitative",
    ]
    (rows,) = chart["datasets"].values()
    assert [(row["units"], type(row["units"]), type(row["revenue"])) for row in rows[:1]] == [(9, int, float)]


def test_plotly(sales):
    (line,) = px.line(sales, x="day", y="units", hover_data="revenue").data
    assert (line.y.tolist(), line.y.dtype.kind, line.x.dtype.kind) == ([9, 12, 15], "i", "M")


@pytest.mark.filterwarnings("ignore:.*Interchange Protocol")
def test_seaborn(sales):
    assert [bar.get_height() for bar in sns.barplot(sales, x="shop", y="revenue").patches] == [4.5, 6, 7.5]


def test_matplotlib(sales):
    assert [bar.get_height() for bar in pyplot.bar("shop", "units", data=sales)] == [9, 12, 15]
    assert pyplot.figure().gca().plot("day", "units", data=sales)[0].get_ydata().tolist() == [9, 12, 15]
    assert pyplot.figure().gca().hist(sales["revenue"], bins=1)[0].tolist() == [3]


def test_the_columns_of_a_chart_come_from_one_run():
    frame = th.sql("SELECT x, x AS y FROM (SELECT random() AS x FROM range(50) ORDER BY x)")
    points = pyplot.scatter("x", "y", data=frame).get_offsets()
    assert points[:, 0].tolist() == points[:, 1].tolist()
    assert frame.filter(frame["x"] > 2).fetchall() == []


def test_a_later_chart_runs_the_frame_again():
    con = th.connect()
    con.execute("CREATE TABLE t AS SELECT 1 AS x, 10 AS y")
    frame = con.table("t")
    kept = frame["x"]
    assert pyplot.scatter(kept, frame["y"]).get_offsets().tolist() == [[1, 10]]
    con.execute("UPDATE t SET x = 2, y = 20")
    assert pyplot.scatter("x", "y", data=frame).get_offsets().tolist() == [[2, 20]]
