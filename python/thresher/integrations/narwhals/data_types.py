"""Narwhals' types as the engine's, and back. Both have a form in Arrow."""

from __future__ import annotations

from typing import Any

import narwhals
import pyarrow

import thresher
from thresher._types import DataType


def engine_type(dtype: Any) -> DataType:
    if dtype == narwhals.Enum:
        return thresher.Enum(dtype.categories)
    if dtype == narwhals.Datetime and not isinstance(dtype, type):
        return thresher.Datetime(dtype.time_unit, dtype.time_zone)
    if dtype == narwhals.Int128:
        return thresher.Int128
    arrow_type: pyarrow.DataType = narwhals.Schema({"value": dtype}).to_arrow().field(0).type
    return arrow_type


def schema_of(frame: thresher.DataFrame, version: Any) -> dict[str, Any]:
    wrapped = version.namespace.from_backend("pyarrow").compliant.from_native(frame.limit(0).to_arrow())
    wide = {name: version.dtypes.Int128() for name, kind in frame.schema.items() if kind == thresher.Int128}
    return dict(wrapped.schema) | wide
