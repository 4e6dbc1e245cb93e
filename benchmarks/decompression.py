"""What no reader of a Parquet file can avoid, unless it skips pages: decompressing a query's columns."""

import re
import time
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import pyarrow.parquet

from benchmarks.model import Query

# Types of Thrift's compact protocol, and fields of a page header.
FALSE, BINARY, STRUCT = 2, 8, 12
UNCOMPRESSED_SIZE, COMPRESSED_SIZE, VERSION_2 = 2, 3, 8
DEFINITION_BYTES, REPETITION_BYTES, IS_COMPRESSED = 5, 6, 7


def read_varint(stream: BytesIO) -> int:
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * read_varint(stream)


def read_struct(stream: BytesIO) -> dict[int, Any]:
    """Knows only the types of a page header, whose numbers are not negative."""
    fields: dict[int, Any] = {}
    number = 0
    while header := stream.read(1)[0]:
        number, kind = number + header // 16, header % 16
        if kind == STRUCT:
            fields[number] = read_struct(stream)
        elif kind == BINARY:
            fields[number] = stream.read(read_varint(stream))
        elif kind <= FALSE:
            fields[number] = kind != FALSE
        else:
            fields[number] = read_varint(stream) // 2
    return fields


def pages(path: Path, chunk: pyarrow.parquet.ColumnChunkMetaData) -> Iterator[tuple[bytes, int]]:
    """The compressed bytes of each page, and their size when decompressed."""
    with path.open("rb") as file:
        file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
        stream = BytesIO(file.read(chunk.total_compressed_size))
    while stream.tell() < chunk.total_compressed_size:
        header = read_struct(stream)
        page, details = stream.read(header[COMPRESSED_SIZE]), header.get(VERSION_2, {})
        levels = details.get(DEFINITION_BYTES, 0) + details.get(REPETITION_BYTES, 0)
        if details.get(IS_COMPRESSED, True):
            yield page[levels:], header[UNCOMPRESSED_SIZE] - levels


@cache
def column_seconds(path: Path, column: int) -> float:
    metadata = pyarrow.parquet.read_metadata(path)
    seconds = 0.0
    for group in range(metadata.num_row_groups):
        chunk = metadata.row_group(group).column(column)
        if chunk.compression == "UNCOMPRESSED":
            continue
        codec = pyarrow.Codec(chunk.compression)
        for page, size in pages(path, chunk):
            start = time.perf_counter()
            codec.decompress(page, size)
            seconds += time.perf_counter() - start
    return seconds


def decompression_seconds(query: Query, threads: int) -> float:
    """What the codec's own library takes for the columns that the query names, shared by the threads."""
    words = set(re.findall(r"\w+", query.sql.lower()))
    return (
        sum(
            column_seconds(path, column)
            for path in query.parquet_files().values()
            for column, name in enumerate(pyarrow.parquet.read_schema(path).names)
            if name.lower() in words
        )
        / threads
    )
