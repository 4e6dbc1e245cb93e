"""Converts a result's Arrow data to a pandas or Polars frame without loss, or to arrays of NumPy."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy
    import pandas
    import polars
    import pyarrow


def with_plain_integers(table: pyarrow.Table, sql_types: list[str]) -> pyarrow.Table:
    """Casts each HUGEINT column, such as a sum of integers, from a decimal to int64 if its values fit."""
    import pyarrow

    for position, sql_type in enumerate(sql_types):
        if sql_type == "HUGEINT":
            with suppress(pyarrow.ArrowInvalid):
                table = table.set_column(
                    position, table.column_names[position], table[position].cast(pyarrow.int64())
                )
    return table


def masked_arrays(table: pyarrow.Table) -> dict[str, numpy.ndarray[Any, Any]]:
    """An array for each column, which is a masked one if the column has NULLs."""
    import numpy
    import pyarrow

    def convert(column: pyarrow.ChunkedArray) -> numpy.ndarray[Any, Any]:
        if column.null_count == 0:
            return numpy.array(column.to_numpy())
        is_exact = pyarrow.types.is_integer(column.type) or pyarrow.types.is_boolean(column.type)
        values = column.fill_null(pyarrow.scalar(0).cast(column.type)) if is_exact else column
        return numpy.ma.masked_array(values.to_numpy(), column.is_null().to_numpy(), copy=True)

    return dict(zip(table.column_names, map(convert, table.columns), strict=True))


def matrix_of(table: pyarrow.Table) -> numpy.ndarray[Any, Any]:
    """Columns of several kinds, other than all numbers, give a matrix of objects."""
    import numpy

    arrays = [column.to_numpy() for column in table.columns]
    kinds = {array.dtype.kind for array in arrays}
    if len(kinds) > 1 and not kinds <= set("biuf"):
        arrays = [numpy.fromiter(column.to_pylist(), object, len(column)) for column in table.columns]
    return numpy.column_stack(arrays)


def pandas_frame(table: pyarrow.Table) -> pandas.DataFrame:
    """Unlike `Table.to_pandas`, keeps the types of integers with NULLs and of nanosecond times in structs."""
    import pandas

    def convert(position: int) -> pandas.Series:
        column = table[position]
        if _has_nanoseconds_in_struct(column.type):
            return pandas.Series(column.to_pylist(), dtype=object)
        nullable = _nullable_dtype(column.type) if column.null_count else None
        alone = table.select([position]).to_pandas(
            date_as_object=False, integer_object_nulls=True, types_mapper=lambda _: nullable
        )
        return alone.iloc[:, 0]

    # The columns are keyed by position, since names may repeat.
    frame = pandas.DataFrame(
        {position: convert(position) for position in range(table.num_columns)}, copy=False
    )
    frame.columns = table.column_names
    return frame


def _nullable_dtype(arrow_type: pyarrow.DataType) -> Any:
    import pandas
    import pyarrow

    if pyarrow.types.is_integer(arrow_type):
        sign = "U" if pyarrow.types.is_unsigned_integer(arrow_type) else ""
        return pandas.api.types.pandas_dtype(f"{sign}Int{arrow_type.bit_width}")
    return pandas.BooleanDtype() if pyarrow.types.is_boolean(arrow_type) else None


def _has_nanoseconds_in_struct(arrow_type: pyarrow.DataType, is_in_struct: bool = False) -> bool:
    import pyarrow

    is_in_struct |= pyarrow.types.is_struct(arrow_type)
    return (is_in_struct and getattr(arrow_type, "unit", "") == "ns") or any(
        _has_nanoseconds_in_struct(arrow_type.field(position).type, is_in_struct)
        for position in range(arrow_type.num_fields)
    )


def polars_frame(stream: Any, sql_types: list[str], labels: list[Any]) -> polars.DataFrame:
    """`labels` has each column's `enum_labels`, since Polars' own import loses their order."""
    import polars

    frame = polars.DataFrame(stream)
    for column, sql_type, own_labels in zip(frame.get_columns(), sql_types, labels, strict=True):
        dtype = polars.Int64 if sql_type == "HUGEINT" else _with_enums(own_labels, column.dtype)
        if dtype != column.dtype:
            # A HUGEINT that does not fit stays a decimal.
            with suppress(polars.exceptions.InvalidOperationError):
                frame = frame.with_columns(column.cast(dtype))
    return frame


def _with_enums(labels: Any, dtype: Any) -> Any:
    """The type that Polars gave a column, with an Enum for each of the engine's."""
    import polars

    if isinstance(labels, list):
        return polars.Enum(labels)
    if isinstance(dtype, polars.List):
        return polars.List(_with_enums(labels[0], dtype.inner))
    if isinstance(dtype, polars.Struct) and len(labels) == len(dtype.fields):
        fields = zip(dtype.fields, labels, strict=True)
        return polars.Struct({field.name: _with_enums(own, field.dtype) for field, own in fields})
    return dtype
