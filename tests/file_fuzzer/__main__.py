"""Writes the files to a folder: python -m tests.file_fuzzer FOLDER."""

import struct
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tests.file_fuzzer import lake_samples, samples

SMALL_PAGES = {"compression": "none", "data_page_size": 100, "write_batch_size": 20}
PARQUET_OPTIONS = {
    "dictionary": SMALL_PAGES,
    "plain": {**SMALL_PAGES, "use_dictionary": False, "store_schema": False},
    "version_2": {**SMALL_PAGES, "data_page_version": "2.0", "dictionary_pagesize_limit": 100},
    "indexes": {**SMALL_PAGES, "write_page_index": True, "bloom_filter_options": {"id": {"ndv": 150}}},
}


def write_parquet(folder: Path) -> None:
    for index, kind in enumerate(samples.NESTED_TYPES):
        table = samples.nested_table(150, 0.15, [kind]).drop_columns("chance")
        for name, options in PARQUET_OPTIONS.items():
            pq.write_table(table, folder / f"nested_{index}_{name}.parquet", **options)
    for codec in ["snappy", "gzip", "brotli", "zstd", "lz4"]:
        table = samples.nested_table(150, 0.15, [pa.list_(pa.string())])
        pq.write_table(table, folder / f"{codec}.parquet", compression=codec, row_group_size=100)
    flat = {name: array for name, array in samples.layouts().items() if array.type.num_fields == 0}
    del flat["month_day_nano_interval"]
    pq.write_table(pa.table(flat), folder / "annotations.parquet", compression="none")


def write_arrow(folder: Path) -> None:
    for index, array in enumerate(samples.layouts().values()):
        batches = [pa.record_batch({"c": array})]
        (folder / f"layout_{index}.arrows").write_bytes(samples.ipc_bytes(batches, is_stream=True))
        if not pa.types.is_dictionary(array.type):
            deltas = samples.ipc_bytes(
                samples.growing_dictionary(array), is_stream=True, emit_dictionary_deltas=True
            )
            (folder / f"deltas_{index}.arrows").write_bytes(deltas)
    batches = [pa.record_batch(samples.layouts())]
    for codec in ["lz4", "zstd"]:
        (folder / f"{codec}.arrow").write_bytes(
            samples.ipc_bytes(batches, is_stream=False, compression=codec)
        )
    for index, kind in enumerate(
        [pa.int64(), pa.list_view(pa.int32()), pa.string_view(), pa.decimal128(9, 2)]
    ):
        stream = samples.ipc_bytes([pa.record_batch({"c": pa.nulls(6, kind)})], is_stream=True)
        (folder / f"big_endian_{index}.arrows").write_bytes(samples.marked_big_endian(stream))


def write_compressed(folder: Path) -> None:
    text = "".join(f"{number},{number * number}\n" for number in range(200)).encode()
    for codec, extension in [("gzip", "gz"), ("zstd", "zst")]:
        (folder / f"text.{extension}").write_bytes(2 * pa.compress(text, codec, asbytes=True))


def write_lake_parts(folder: Path) -> None:
    for codec in ["null", "deflate"]:
        lake_samples.write_avro(folder / f"{codec}.avro", 20, codec)
    (folder / "containers.bitmap").write_bytes(lake_samples.deletion_vector()[1])
    arrays = struct.pack("<IQ3I4H2I3H", 1681511377, 1, 0, 12346, 2, 0, 1, 2, 0, 24, 28, 3, 9, 5)
    (folder / "arrays.bitmap").write_bytes(arrays)


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(parents=True, exist_ok=True)
    for write in (write_parquet, write_arrow, write_compressed, write_lake_parts):
        write(target)
