"""Datasets and scanners of pyarrow as tables."""

import datetime as dt

import pyarrow as pa
import pyarrow.dataset as ds
import pytest

import thresher as th

ROWS = pa.table(
    {
        "n": [1, 2, None, 4],
        "a.b": ["x", "é", "z", None],
        "x": [1.0, float("nan"), None, 3.0],
        "day": [dt.date(2024, 1, day) for day in range(1, 5)],
        "part": pa.array([1, 1, 2, 2], pa.int32()),
    }
)


@pytest.fixture
def dataset(tmp_path):
    ds.write_dataset(ROWS, tmp_path, format="parquet", partitioning=["part"], partitioning_flavor="hive")
    return ds.dataset(tmp_path, partitioning="hive")


@pytest.mark.parametrize(
    "query",
    [
        "FROM {}",
        "SELECT count(*) FROM {}",
        "SELECT count(*) FROM (FROM {} LIMIT 3)",
        "SELECT n FROM {} WHERE x > 2",
        "SELECT n FROM {} WHERE \"a.b\" > 'y' OR n IS NULL",
        "SELECT day FROM {} WHERE n IN (2, 4) AND day >= '2024-01-03'",
        "SELECT count(*) FROM {0} a JOIN {0} b USING (part) WHERE a.n <> 1",
    ],
)
def test_rows_are_those_of_the_table(dataset, query):
    scanner = dataset.scanner()  # noqa: F841
    expected = sorted(map(repr, th.sql(query.format("ROWS")).fetchall()))
    for name in ["dataset", "scanner"]:
        assert sorted(map(repr, th.sql(query.format(name)).fetchall())) == expected


def test_a_filter_keeps_files_from_being_read(dataset, tmp_path):
    next((tmp_path / "part=2").iterdir()).write_bytes(b"damaged")
    assert th.sql("SELECT sum(n) FROM dataset WHERE part = 1").fetchall() == [(3,)]
    with pytest.raises(pa.ArrowInvalid):
        th.sql("SELECT sum(n) FROM dataset").fetchall()


def test_a_scanner_keeps_its_own_columns_and_filter(dataset):
    scanner = dataset.scanner(columns=["n"], filter=ds.field("part") == 1)
    assert th.from_arrow(scanner).filter(th.col("n") > 1).to_pydict() == {"n": [2]}
