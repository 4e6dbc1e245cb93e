"""How data enters the engine, and leaves it for other libraries: through the Arrow PyCapsule interface."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from thresher.errors import InvalidInputError

if TYPE_CHECKING:
    import pyarrow


class ArrowStreamable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


def is_instance(data: object, module: str, name: str) -> bool:
    """As `isinstance`, but without importing a library that the program does not use."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def is_table(data: object) -> bool:
    return hasattr(type(data), "__arrow_c_stream__") or is_instance(data, "polars", "LazyFrame")


def stream_of(data: Any, purpose: str) -> object:
    """The capsule of a stream of `data`. `purpose` is a verb, for the message if there is none."""
    if is_instance(data, "polars", "LazyFrame"):
        data = data.collect()
    if not hasattr(data, "__arrow_c_stream__"):
        raise InvalidInputError(f"Cannot {purpose} a {type(data).__name__}: it has no __arrow_c_stream__")
    return data.__arrow_c_stream__()


def without_unnamed_index(data: Any) -> Any:
    """An index of pandas becomes a column only if it has a name."""
    if not is_instance(data, "pandas", "DataFrame") or any(name is not None for name in data.index.names):
        return data
    import pyarrow

    return pyarrow.Table.from_pandas(data, preserve_index=False)


def with_plain_integers(table: pyarrow.Table, sql_types: list[str]) -> pyarrow.Table:
    """HUGEINT columns, which sums of integers are, as 64-bit integers where they fit, and not as decimals."""
    import pyarrow

    for place, sql_type in enumerate(sql_types):
        if sql_type == "HUGEINT":
            with suppress(pyarrow.ArrowInvalid):
                table = table.set_column(place, table.column_names[place], table[place].cast(pyarrow.int64()))
    return table
