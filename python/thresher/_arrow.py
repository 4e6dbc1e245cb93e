"""How data enters the engine: through the Arrow PyCapsule interface."""

from __future__ import annotations

import sys
from typing import Any, Protocol

from thresher._arrays import table_of_pandas
from thresher.errors import InvalidInputError


class ArrowStreamable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


def is_instance(data: object, module: str, name: str) -> bool:
    """As `isinstance`, but without importing a library that the program does not use."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def is_table(data: object) -> bool:
    lazy_kinds = [("polars", "LazyFrame"), ("pyarrow.dataset", "Dataset"), ("pyarrow.dataset", "Scanner")]
    return hasattr(type(data), "__arrow_c_stream__") or any(is_instance(data, *kind) for kind in lazy_kinds)


def stream_of(data: Any, purpose: str) -> object:
    """An Arrow stream capsule of `data`. `purpose` is the verb of the error message, such as "read"."""
    if is_instance(data, "polars", "LazyFrame"):
        data = data.collect()
    elif is_instance(data, "pandas", "DataFrame"):
        data = table_of_pandas(data)
    if is_instance(data, "pyarrow", "Table") and data.num_rows == 0 and data.num_columns > 0:
        # The stream of an empty table has no batch, so it would lose the values of its dictionaries.
        import pyarrow

        batch = pyarrow.record_batch([column.combine_chunks() for column in data.columns], schema=data.schema)
        data = pyarrow.RecordBatchReader.from_batches(data.schema, [batch])
    if not hasattr(data, "__arrow_c_stream__"):
        raise InvalidInputError(f"Cannot {purpose} a {type(data).__name__}: it has no __arrow_c_stream__")
    return data.__arrow_c_stream__()
