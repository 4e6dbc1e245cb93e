"""Files by fastavro."""

import random

import pytest

import thresher as th
from tests.file_fuzzer.lake_samples import write_avro


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard"])
def test_values(tmp_path, codec):
    rows = write_avro(tmp_path / "a.avro", 8000, codec)
    assert th.sql(f"FROM '{tmp_path}/a.avro'").to_dicts() == rows
    picked = th.sql(f"SELECT either FROM read_avro('{tmp_path}/*.avro') WHERE flag").fetchall()
    assert picked == [(row["either"],) for row in rows if row["flag"]]


def test_what_is_not_supported(tmp_path):
    write_avro(tmp_path / "a.avro", 1, "bzip2")
    with pytest.raises(th.NotSupportedError, match="bzip2"):
        th.sql(f"FROM '{tmp_path}/a.avro'")
    write_avro(
        tmp_path / "a.avro",
        0,
        schema={"type": "record", "name": "node", "fields": [{"name": "next", "type": ["null", "node"]}]},
    )
    with pytest.raises(th.NotSupportedError, match="node, which contains itself"):
        th.sql(f"FROM '{tmp_path}/a.avro'")


@pytest.mark.parametrize("codec", ["null", "deflate"])
def test_damage_is_an_error_or_rows(tmp_path, codec):
    path = tmp_path / "a.avro"
    write_avro(path, 30, codec)
    whole = path.read_bytes()
    chance = random.Random(1)
    failures = 0
    for _ in range(1000):
        place = chance.randrange(len(whole))
        path.write_bytes(whole[:place] + chance.randbytes(chance.randrange(3)) + whole[place + 1 :])
        try:
            th.sql(f"SELECT max(t::VARCHAR) FROM '{path}' t").fetchall()
        except th.Error as error:
            assert not isinstance(error, th.InternalError)
            failures += 1
    assert failures > 500
