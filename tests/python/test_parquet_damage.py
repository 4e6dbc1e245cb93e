"""A damaged file gives an error that names it, or some answer; never a crash."""

import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from arrow_samples import random_table

import thresher

ROUNDS = 5000 if os.environ.get("THRESHER_TEST_FULL") else 200
TYPES = [pa.string(), pa.bool_(), pa.int16(), pa.int64(), pa.decimal128(21, 3), pa.float64()]
DELTAS = {"id": "DELTA_BINARY_PACKED", "c0": "DELTA_BYTE_ARRAY", "c5": "BYTE_STREAM_SPLIT"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "damaged.parquet"


def write_sample(path, **options):
    table = random_table(random.Random(1), TYPES, 300, null_share=0.1, distinct=20)
    pq.write_table(table, path, max_rows_per_page=100, store_schema=False, **options)
    return path.read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "none"},
        {"compression": "none", "use_dictionary": False, "data_page_version": "2.0"},
        {"compression": "none", "use_dictionary": False, "column_encoding": DELTAS},
        {"compression": "snappy"},
        {"compression": "zstd"},
    ],
    ids=str,
)
def test_changed_bytes(con, path, options):
    intact = write_sample(path, **options)
    rng = random.Random(2)
    refused = 0
    for _ in range(ROUNDS):
        damaged = bytearray(intact)
        for place in rng.sample(range(len(intact)), rng.choice([1, 3, 10])):
            damaged[place] = rng.choice([0, 0x7F, 0xFF, rng.randrange(256), intact[place] ^ 2])
        path.write_bytes(damaged)
        try:
            con.sql(f"SELECT * FROM '{path}' WHERE chance < {rng.choice([20, 1000])}").to_arrow().validate(
                full=False
            )
        except (thresher.FileError, thresher.NotSupportedError) as error:
            assert str(path) in str(error)
            refused += 1
        except thresher.BinderError as error:
            assert "chance" in str(error)
    assert refused > ROUNDS // 10


@pytest.mark.parametrize("kept", [0, 3, 4, 11, 100, -1, -8, -100])
def test_truncated_file(con, path, kept):
    path.write_bytes(write_sample(path)[:kept])
    with pytest.raises(thresher.FileError, match=path.name):
        con.sql(f"SELECT * FROM '{path}'").fetchall()
    assert con.sql("SELECT 1").fetchall() == [(1,)]


def test_data_cut_out_before_the_footer(con, path):
    intact = write_sample(path)
    footer_size = int.from_bytes(intact[-8:-4], "little") + 8
    path.write_bytes(intact[:200] + intact[-footer_size:])
    with pytest.raises(thresher.FileError, match=path.name):
        con.sql(f"SELECT * FROM '{path}'").fetchall()


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_text_that_is_not_utf8(con, path, use_dictionary):
    words = pa.array([b"fine", b"\xc3("]).view(pa.string())
    pq.write_table(pa.table({"word": words}), path, use_dictionary=use_dictionary)
    with pytest.raises(thresher.FileError, match=rf'"word".*{path.name}.*UTF-8'):
        con.sql(f"SELECT * FROM '{path}'").fetchall()


def test_a_folder_is_not_a_file(con, path):
    path.mkdir()
    with pytest.raises(thresher.FileError, match=path.name):
        con.sql(f"SELECT * FROM '{path}'").fetchall()
