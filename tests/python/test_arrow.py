"""Arrow data comes out as it went in."""

import ctypes
import gc
import random
from decimal import Decimal
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from arrow_samples import RESULT_TYPES, assert_same_columns, assert_scans_agree, random_array, random_table

import thresher

KEPT_TYPES = [
    *RESULT_TYPES,
    *[pa.decimal32(7, 2), pa.decimal64(12, 2), pa.decimal256(12, 2), pa.decimal256(76, 30)],
    *[pa.decimal128(5, -3), pa.decimal128(38, -3), pa.decimal32(3, 25), pa.decimal256(30, 50)],
    *[pa.date64(), pa.time32("s"), pa.time64("ns"), pa.timestamp("s"), pa.duration("s"), pa.duration("ns")],
    *[pa.timestamp("ms", "Asia/Tokyo"), pa.timestamp("ns", "+01:00"), pa.binary(0), pa.binary(40)],
]
ARROW_RESULT_TYPES = {same: same for same in KEPT_TYPES} | {
    pa.string_view(): pa.string(),
    pa.large_string(): pa.string(),
    pa.binary_view(): pa.binary(),
    pa.large_binary(): pa.binary(),
}


def round_trip(con, array):
    con.register("sample", pa.table({"x": array}))
    result = con.sql("SELECT x FROM sample").to_arrow()
    result.validate(full=True)
    return result[0]


@pytest.mark.parametrize("null_share", [0, 0.2, 1])
def test_every_type_whole_sliced_and_in_chunks(con, null_share):
    table = random_table(random.Random(1), ARROW_RESULT_TYPES, 7000, null_share=null_share)
    chunks = pa.concat_tables([table.slice(0, 1), table.slice(1, 0), table.slice(1, 4100), table.slice(4101)])
    for sample in [table, table.slice(13, 6001), chunks]:
        con.register("sample", sample)
        assert_scans_agree(con, "sample", sample, ARROW_RESULT_TYPES)


@pytest.mark.parametrize("index_type", [pa.int8(), pa.uint16(), pa.int32(), pa.int64()], ids=str)
@pytest.mark.parametrize("value_type", [pa.string(), pa.decimal128(15, 2), pa.bool_()], ids=str)
def test_dictionaries_with_nulls_among_entries_and_indices(con, index_type, value_type):
    rng = random.Random(2)

    def chunk(null_share):
        entries = random_array(rng, value_type, 110, null_share=0.1).slice(10)
        indices = [None if rng.random() < null_share else rng.randrange(100) for _ in range(5000)]
        return pa.DictionaryArray.from_arrays(pa.array(indices, index_type), entries).slice(3)

    array = pa.chunked_array([chunk(0), chunk(0.0003), chunk(0.5)])
    assert round_trip(con, array).to_pylist() == array.to_pylist()
    assert con.sql("SELECT count(x) FROM sample").fetchall() == [
        (sum(x is not None for x in array.to_pylist()),)
    ]


@pytest.mark.parametrize("end_type", [pa.int16(), pa.int32(), pa.int64()], ids=str)
def test_run_end_encoding(con, end_type):
    plain = random_array(random.Random(3), pa.string(), 9000, null_share=0.2)
    encoded = pc.run_end_encode(plain, run_end_type=end_type)
    assert round_trip(con, encoded.slice(777)).to_pylist() == plain.slice(777).to_pylist()


def test_intervals_and_nulls(con):
    intervals = pa.array([(1, -2, 3001), None], pa.month_day_nano_interval())
    assert round_trip(con, intervals).to_pylist() == intervals.to_pylist()
    assert round_trip(con, pa.nulls(3000)).equals(pa.chunked_array([pa.nulls(3000)]))


def test_unaligned_buffers(con):
    values = pa.array([Decimal(10**30), Decimal(-1)], pa.decimal128(38, 0))
    shifted = pa.py_buffer(b"\0" + values.buffers()[1].to_pybytes())[1:]
    assert (
        round_trip(con, pa.Array.from_buffers(values.type, 2, [None, shifted])).to_pylist()
        == values.to_pylist()
    )


def test_a_sum_of_integers_is_a_wide_decimal(con):
    result = con.sql("SELECT sum(i) AS total FROM range(5) t(i)").to_arrow()
    assert result.equals(pa.table({"total": pa.array([10], pa.decimal128(38, 0))}))


def test_a_long_result_keeps_its_order_and_outlives_its_source():
    table = random_table(random.Random(4), [pa.string()], 300_000, null_share=0.1)
    with thresher.connect(threads=4) as con:
        con.register("sample", table)
        result = con.sql("SELECT * FROM sample").to_arrow()
    assert_same_columns(result, table)


def test_borrowed_memory_is_given_back():
    before = pa.total_allocated_bytes()
    with thresher.connect(threads=2) as con:
        con.register("sample", pa.table({"word": [f"a rather long word {i}" for i in range(50_000)]}))
        assert con.sql("SELECT max(word) FROM sample").fetchall() == [("a rather long word 9999",)]
    gc.collect()
    assert pa.total_allocated_bytes() <= before


def test_bad_arrays_are_refused_by_name(con):
    outside = pa.DictionaryArray.from_arrays(pa.array([0, 2]), pa.array(["a", "b"]), safe=False)
    for array, error in [
        (pa.array([2**62], pa.timestamp("s")), thresher.ConversionError),
        (outside, thresher.InvalidInputError),
    ]:
        with pytest.raises(error, match='"x"'):
            round_trip(con, array)


def overwritten(array, buffer, code, place, value):
    """Changes a number behind pyarrow's back, as a faulty producer might."""
    number = code.from_address(array.buffers()[buffer].address + place * ctypes.sizeof(code))
    number.value = value
    return array


def two_row_union(mode):
    tags, children = pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array([3, 4])]
    if mode == "sparse":
        return pa.UnionArray.from_sparse(tags, children)
    return pa.UnionArray.from_dense(tags, pa.array([0, 1], pa.int32()), children)


@pytest.mark.parametrize(
    ("make", "buffer", "code", "value", "problem"),
    [
        (lambda: two_row_union("sparse"), 1, ctypes.c_int8, 2, "unknown type id 2"),
        (lambda: two_row_union("sparse"), 1, ctypes.c_int8, -128, "unknown type id -128"),
        (lambda: two_row_union("dense"), 1, ctypes.c_int8, 77, "unknown type id 77"),
        (lambda: two_row_union("dense"), 2, ctypes.c_int32, 2, "union offset"),
        (lambda: two_row_union("dense"), 2, ctypes.c_int32, -1, "union offset"),
        (lambda: pa.array(["ab", "c"]), 1, ctypes.c_int32, 1000, "string whose offsets"),
        (lambda: pa.array([[1], [2]]), 1, ctypes.c_int32, -5, "list whose offsets"),
        (lambda: pa.array([[1], [2]], pa.list_view(pa.int8())), 2, ctypes.c_int32, 9, "list whose offsets"),
        (lambda: pa.array(["a", "b"]).dictionary_encode(), 1, ctypes.c_int32, -1, "outside its dictionary"),
    ],
)
def test_arrays_that_point_outside_themselves_are_refused(con, make, buffer, code, value, problem):
    array = make()
    table = pa.table({"x": array})
    overwritten(array, buffer, code, 1, value)
    con.register("sample", table)
    for use in (
        con.sql("SELECT count(*) FROM sample GROUP BY x").fetchall,
        lambda: thresher.hash_rows(table),
    ):
        with pytest.raises(thresher.InvalidInputError, match=f'"x" has .*{problem}'):
            use()


def test_types_nest_up_to_a_limit(con):
    def nested(depth):
        return pa.table(
            {
                "x": reduce(
                    lambda items, _: pa.ListArray.from_arrays([0, 1], items), range(depth), pa.array([1])
                )
            }
        )

    con.register("sample", nested(60))
    assert con.sql("SELECT DISTINCT x FROM sample").to_arrow() == nested(60)
    with pytest.raises(thresher.InvalidInputError, match="64 levels"):
        con.register("sample", nested(65))


def test_a_failing_stream_passes_on_its_message(con):
    def batches():
        yield pa.record_batch({"x": [1]})
        raise ValueError("the disk is on fire")

    with pytest.raises(thresher.Error, match="on fire"):
        con.register("sample", pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches()))
        con.sql("SELECT * FROM sample").fetchall()
