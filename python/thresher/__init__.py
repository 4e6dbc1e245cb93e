"""Thresher, an analytical query engine: SQL over Parquet files and Arrow data."""

from thresher._connection import Connection, Relation, connect
from thresher._engine import version as __version__
from thresher._hashing import hash_rows, partition
from thresher._result import Result
from thresher.errors import (
    BinderError,
    CatalogError,
    ConstraintError,
    ConversionError,
    Error,
    FileError,
    InternalError,
    InterruptError,
    InvalidInputError,
    NotSupportedError,
    OutOfMemoryError,
    OutOfRangeError,
    ParserError,
)

__all__ = [
    "BinderError",
    "CatalogError",
    "Connection",
    "ConstraintError",
    "ConversionError",
    "Error",
    "FileError",
    "InternalError",
    "InterruptError",
    "InvalidInputError",
    "NotSupportedError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "ParserError",
    "Relation",
    "Result",
    "__version__",
    "connect",
    "hash_rows",
    "partition",
]
