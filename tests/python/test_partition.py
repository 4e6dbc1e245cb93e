from random import Random

import pyarrow as pa
import pytest
from key_layouts import LAYOUTS, decode, encode, pool

import thresher


def sample(name, count):
    rng, layout = Random(name), LAYOUTS[name]
    values = [*pool(layout, rng), None]
    return encode(layout, values + rng.choices(values, k=count - len(values)), rng)


@pytest.mark.parametrize("name", LAYOUTS)
def test_parts_hold_the_rows_that_their_hashes_say(name):
    keys = pa.chunked_array([sample(name, 2500).slice(3), sample(name, 100)])
    table = pa.table({"id": range(len(keys)), "k": keys})
    values, hashes = decode(keys), thresher.hash_rows(table.select(["k"]))
    assert hashes.type == pa.uint64()
    assert hashes == thresher.hash_rows(keys)
    assert len(set(zip(values, hashes.to_pylist(), strict=True))) == len(set(values))

    targets = [value * 3 >> 64 for value in hashes.to_pylist()]
    parts = thresher.partition(table, ["k"], 3)
    assert len(parts) == 3
    for number, part in enumerate(parts):
        part.validate(full=True)
        ids = [row for row, target in enumerate(targets) if target == number]
        assert part["id"].to_pylist() == ids
        assert decode(part["k"]) == [values[row] for row in ids]


def test_the_seed_and_every_column_count():
    table = pa.table({"a": [1, 1, 2], "b": ["x", "y", "x"]})
    hashes = [thresher.hash_rows(table, seed=seed).to_pylist() for seed in (0, 1, 2**64 - 1)]
    assert len({value for each in hashes for value in each}) == 9
    assert thresher.hash_rows(table.to_batches()[0]).to_pylist() == hashes[0]


def test_keys_are_taken_in_the_order_given():
    table = pa.table({"a": range(100), "b": [str(i) for i in range(100)]})
    hashes = thresher.hash_rows(table.select(["b", "a"])).to_pylist()
    _, upper = thresher.partition(table, ["B", "a"], 2)
    assert upper["a"].to_pylist() == [row for row in range(100) if hashes[row] >> 63]


def test_empty_input_and_empty_parts(con):
    empty = con.sql("SELECT 1 AS k, 'a' AS v WHERE false")
    assert thresher.hash_rows(empty) == pa.array([], pa.uint64())
    assert thresher.partition(empty, "k", 2) == [empty.to_arrow()] * 2


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: thresher.partition(t, ["kye"], 2), thresher.BinderError, 'Did you mean "key"'),
        (lambda t: thresher.partition(t, [], 2), thresher.InvalidInputError, "at least one key"),
        (lambda t: thresher.partition(t, [0], 2), TypeError, "names of columns"),
        (lambda t: thresher.partition(t, "key", 0), thresher.InvalidInputError, "1 to 65536, not 0"),
        (lambda t: thresher.partition(t, "key", 10**30), thresher.InvalidInputError, "1 to 65536"),
        (lambda t: thresher.partition(t, "key", 2.5), TypeError, "float"),
        (lambda t: thresher.hash_rows(t, seed=-1), thresher.InvalidInputError, "seed must be 0 to"),
        (lambda t: thresher.hash_rows([1, 2]), thresher.InvalidInputError, "Cannot hash a list"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(pa.table({"key": [1, 2]}))
