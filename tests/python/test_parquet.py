"""The Parquet decoder, against pyarrow's."""

import datetime
import math
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from arrow_samples import RESULT_TYPES, assert_same_columns, assert_scans_agree, random_table

PUBLIC_FILES = Path(__file__).resolve().parents[3] / "shared" / "data" / "parquet"
ROWS = 9000

WRITER_OPTIONS = {
    "defaults": {},
    "plain": {"use_dictionary": False, "compression": "none"},
    "small pages": {"data_page_size": 600, "write_batch_size": 37},
    "small plain pages": {"use_dictionary": False, "data_page_size": 900, "write_batch_size": 101},
    "dictionary gives up": {"dictionary_pagesize_limit": 700, "data_page_size": 300, "write_batch_size": 50},
    "version 2": {"data_page_version": "2.0", "data_page_size": 2000, "compression": "zstd"},
    "version 2 plain": {"data_page_version": "2.0", "use_dictionary": False},
    "row groups": {"row_group_size": 2500, "store_decimal_as_integer": True},
    "no statistics": {"write_statistics": False, "compression": "gzip"},
    "lz4": {"compression": "lz4"},
    "brotli": {"compression": "brotli", "compression_level": 1},
}


@pytest.fixture(scope="module", params=[0, 0.2, 1], ids="{} null".format)
def table(request):
    return random_table(random.Random(1), RESULT_TYPES, ROWS, null_share=request.param)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sample.parquet"


@pytest.mark.parametrize("options", WRITER_OPTIONS)
def test_every_type(con, table, path, options):
    pq.write_table(table, path, **WRITER_OPTIONS[options])
    assert_scans_agree(con, f"'{path}'", table)


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_required_columns(con, path, use_dictionary):
    table = random_table(random.Random(2), RESULT_TYPES, ROWS, null_share=0)
    required = table.cast(pa.schema([field.with_nullable(False) for field in table.schema]))
    pq.write_table(required, path, use_dictionary=use_dictionary, max_rows_per_page=5000)
    assert_scans_agree(con, f"'{path}'", table)


@pytest.mark.parametrize("null_share", [0, 0.3])
@pytest.mark.parametrize(
    ("encoding", "arrow_types"),
    [
        ("DELTA_BINARY_PACKED", [pa.int8(), pa.int32(), pa.int64(), pa.uint64(), pa.date32()]),
        ("DELTA_LENGTH_BYTE_ARRAY", [pa.string(), pa.binary()]),
        ("DELTA_BYTE_ARRAY", [pa.string(), pa.binary(5), pa.decimal128(21, 3)]),
        ("BYTE_STREAM_SPLIT", [pa.float16(), pa.float32(), pa.float64(), pa.int32(), pa.binary(5)]),
        ("RLE", [pa.bool_()]),
    ],
)
def test_other_encodings(con, path, encoding, arrow_types, null_share):
    table = random_table(random.Random(3), arrow_types, ROWS, null_share=null_share)
    encodings = dict.fromkeys(table.column_names[2:], encoding)
    pq.write_table(table, path, use_dictionary=False, column_encoding=encodings, max_rows_per_page=3000)
    assert_scans_agree(con, f"'{path}'", table)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_files_that_duckdb_writes(con, duck, table, path, version):
    sample = table.select([field.name for field in table.schema if RESULT_TYPES[field.type] == field.type])
    duck.from_arrow(sample).create_view("sample")
    duck.execute(f"COPY sample TO '{path}' (FORMAT parquet, PARQUET_VERSION {version})")
    assert_scans_agree(con, f"'{path}'", sample)


def test_a_large_row_group_is_shared_among_workers(con, path):
    table = random_table(
        random.Random(4), [pa.string(), pa.int64()], 500_000, null_share=0.01, distinct=20_000
    )
    pq.write_table(table, path, max_rows_per_page=7777)
    assert_scans_agree(con, f"'{path}'", table)


def test_legacy_timestamps_and_intervals(con, duck, path):
    moments = [datetime.datetime(1500, 1, 1, 0, 0, 0, 1), None, datetime.datetime(2024, 2, 29, 23, 59, 59)]
    pq.write_table(pa.table({"t": moments}), path, use_deprecated_int96_timestamps=True)
    assert con.sql(f"SELECT t FROM '{path}'").fetchall() == [(moment,) for moment in moments]
    duck.execute(f"COPY (SELECT INTERVAL '14 months 3 days 1.5 seconds' AS i) TO '{path}'")
    assert con.sql(f"SELECT i::VARCHAR FROM '{path}'").fetchall() == [("1 year 2 months 3 days 00:00:01.5",)]


def test_statistics_never_hide_a_row(con, path):
    table = pa.table(
        {
            "number": [1.0, math.nan, 2.0],
            "unsigned": pa.array([1, 2**64 - 1, 5], pa.uint64()),
            "text": ["a", "é" * 3000, "z"],
        }
    )
    pq.write_table(table, path)
    for condition in ["number > 100", "number = 'nan'::DOUBLE", "unsigned > 100", "text > 'zz'"]:
        assert con.sql(f"SELECT count(*) FROM '{path}' WHERE {condition}").fetchall() == [(1,)], condition


def test_a_file_without_rows(con, path):
    table = random_table(random.Random(5), RESULT_TYPES.values(), 0, null_share=0)
    pq.write_table(table, path)
    assert_same_columns(con.sql(f"SELECT * FROM '{path}'").to_arrow(), table)


@pytest.mark.parametrize("file", sorted(PUBLIC_FILES.glob("*.parquet")), ids=lambda file: file.name)
def test_files_of_other_writers(con, file):
    expected = pq.read_table(file, coerce_int96_timestamp_unit="us")
    assert con.sql(f"SELECT count(*) FROM '{file}'").fetchall() == [(expected.num_rows,)]
    for name, column in zip(expected.column_names, expected.columns, strict=True):
        actual = con.sql(f"SELECT \"{name}\" FROM '{file}'").to_arrow()[0]
        column = column.cast(actual.type)
        # Unlike equality, repr takes NaN for NaN.
        assert actual.equals(column) or repr(actual.to_pylist()) == repr(column.to_pylist()), name
