"""Converts Python values and pandas columns to Arrow, avoiding pyarrow's lossy type inference."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from thresher._extras import require_pyarrow
from thresher.errors import ConversionError

if TYPE_CHECKING:
    import pandas
    import pyarrow

#: The extension type of a column that raises when it is read. It must match the engine's
#: `kUnreadableExtension`.
_UNREADABLE = "thresher.unreadable"


#: How many values of a column of objects are looked at, to see whether it holds strings.
_SAMPLE_SIZE = 100

#: A `pyarrow.Field` and its array.
_ArrowColumn = tuple[Any, Any]


class PandasColumn:
    """A column of pandas, which is converted when its values are first needed.

    If they have no common type, it raises an error only in a query that reads it.
    """

    def __init__(self, name: str, values: pandas.Series[Any] | pandas.Index[Any]) -> None:
        self._name = name
        self._values: Any = values
        #: The type of a column of objects, once it has been reported without converting them.
        self._promised_type: pyarrow.DataType | None = None
        self._whole: _ArrowColumn | None = None

    def without_rows(self) -> _ArrowColumn:
        import pyarrow

        if self._values.dtype != "O":
            return self._convert(self._head(0))
        self._promised_type = _evident_type(self._values.to_numpy())
        if self._promised_type is not None:
            return pyarrow.field(self._name, self._promised_type), pyarrow.array([], self._promised_type)
        field, array = self.converted()
        return field, array.slice(0, 0)

    def converted(self, limit: int | None = None) -> _ArrowColumn:
        """The first `limit` values, or all."""
        if self._whole is None:
            if limit is not None and limit < len(self._values):
                return self._convert(self._head(limit))
            self._whole = self._convert(self._values)
        field, array = self._whole
        return field, array if limit is None or limit >= len(array) else array.slice(0, limit)

    def _head(self, count: int) -> Any:
        return getattr(self._values, "iloc", self._values)[:count]

    def _convert(self, values: Any) -> _ArrowColumn:
        import pyarrow

        try:
            if self._promised_type is None:
                array = exact_array(values, nan_is_null=True)
            else:
                array = _array_of_type(values, self._promised_type)
            return pyarrow.field(self._name, array.type), array
        except ConversionError as error:
            problem = f"{error}. Give it one type in pandas, as with astype(str), or leave it out"
            metadata = {"ARROW:extension:name": _UNREADABLE, "ARROW:extension:metadata": problem}
            nulls = pyarrow.nulls(len(values), pyarrow.string())
            return pyarrow.field(self._name, nulls.type, metadata=metadata), nulls


def columns_of_pandas(frame: pandas.DataFrame) -> list[PandasColumn]:
    """The columns, and then each level of the index, unless it has no name and holds integers."""
    require_pyarrow("Reading a frame of pandas")
    columns = [PandasColumn(str(name), values) for name, values in frame.items()]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is not None or values.inferred_type not in ("integer", "integer-na", "empty"):
            is_own_name = name is not None and name not in frame.columns
            columns.append(PandasColumn(str(name) if is_own_name else f"__index_level_{level}__", values))
    return columns


def table_of_pandas(frame: pandas.DataFrame) -> pyarrow.Table:
    return table_of([column.converted() for column in columns_of_pandas(frame)])


def table_of(columns: list[_ArrowColumn]) -> pyarrow.Table:
    import pyarrow

    schema = pyarrow.schema(field for field, _ in columns)
    return pyarrow.table([array for _, array in columns], schema=schema)


def _evident_type(objects: Any) -> pyarrow.DataType | None:
    """The type of an array of objects, if that takes no conversion to tell.

    A sample tells for strings, since no other type holds both them and other values.
    """
    import pyarrow

    sample = objects[:: len(objects) // _SAMPLE_SIZE + 1]
    classes = {type(value) for value in sample if not is_missing(value, True)}
    if classes == {str}:
        return pyarrow.string()
    if classes == {datetime.date} and set(map(type, objects)) <= {datetime.date, type(None)}:
        return pyarrow.date32()
    return None


def _array_of_type(values: Any, arrow_type: pyarrow.DataType) -> Any:
    import pyarrow

    try:
        array = pyarrow.array(values, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise ConversionError(f"values that do not fit one type ({error})") from None
    if array.type not in (arrow_type, pyarrow.null()):
        raise ConversionError(f"values that do not fit one type ({arrow_type} and {array.type})")
    return array.cast(arrow_type)


def table_of_columns(columns: Iterable[tuple[str, Any]]) -> pyarrow.Table:
    require_pyarrow("A column that is an array, or that has values of several types,")
    import pyarrow

    arrays = {}
    for name, values in columns:
        try:
            arrays[name] = exact_array(values)
        except ConversionError as error:
            raise ConversionError(f"The column {name!r} has {error}") from None
    return pyarrow.table(arrays)


def exact_array(values: Any, *, nan_is_null: bool | None = None) -> Any:
    """An Arrow array that holds the values without loss.

    The message of a `ConversionError` is a noun phrase, which the caller puts into a sentence.
    """
    import pyarrow

    if isinstance(values, pyarrow.Array | pyarrow.ChunkedArray):
        return values
    if hasattr(values, "__arrow_c_stream__") and not hasattr(values, "index"):
        return pyarrow.chunked_array(values)
    if not hasattr(values, "__len__"):
        values = list(values)
    try:
        if not isinstance(values, list | tuple) and getattr(values, "dtype", None) != "O":
            return pyarrow.array(values, from_pandas=nan_is_null)
        return _array_of_objects(values, nan_is_null)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise ConversionError(f"values that do not fit one type ({error})") from None


def _array_of_objects(values: Any, nan_is_null: bool | None) -> Any:
    """Converts temporal values itself, since pyarrow coerces them all to the type of the first one."""
    import pyarrow

    nan_is_null = nan_is_null or hasattr(values, "iloc")
    arrow_type = pyarrow.infer_type(values, from_pandas=nan_is_null)
    if not _has_times(arrow_type):
        return pyarrow.array(values, from_pandas=nan_is_null)
    rows = [None if is_missing(value, nan_is_null) else value for value in values]
    nulls = pyarrow.array([row is None for row in rows], pyarrow.bool_())
    if pyarrow.types.is_list(arrow_type):
        _check_values(rows, lambda row: hasattr(row, "__len__") and not isinstance(row, str | bytes | dict))
        lists: list[Any] = [[] if row is None else row for row in rows]
        offsets = pyarrow.array(accumulate(map(len, lists), initial=0), pyarrow.int32())
        items = _array_of_objects([item for each in lists for item in each], nan_is_null)
        return pyarrow.ListArray.from_arrays(offsets, items, mask=nulls)
    if pyarrow.types.is_struct(arrow_type):
        _check_values(rows, lambda row: isinstance(row, dict))
        fields = [
            _array_of_objects([(row or {}).get(name) for row in rows], nan_is_null)
            for name in arrow_type.names
        ]
        return pyarrow.StructArray.from_arrays(fields, arrow_type.names, mask=nulls)
    return _array_of_times(rows, arrow_type)


def _array_of_times(rows: list[Any], arrow_type: pyarrow.DataType) -> Any:
    import pyarrow

    _check_values(rows, lambda row: not isinstance(row, int | float))
    present = [row for row in rows if row is not None]
    if len({getattr(row, "tzinfo", None) is None for row in present}) > 1:
        raise ConversionError("times both with and without a time zone")
    if pyarrow.types.is_time(arrow_type) and present[0].tzinfo is not None:
        raise ConversionError("times of day with a time zone, which no type of Arrow holds")
    if pyarrow.types.is_date(arrow_type) and any(isinstance(row, datetime.datetime) for row in present):
        arrow_type = pyarrow.timestamp("us")
    has_nanoseconds = any(getattr(row, "nanosecond", 0) or getattr(row, "nanoseconds", 0) for row in present)
    if pyarrow.types.is_timestamp(arrow_type):
        arrow_type = pyarrow.timestamp("ns", arrow_type.tz) if has_nanoseconds else arrow_type
        midnight = datetime.time()
        rows = [
            datetime.datetime.combine(row, midnight) if type(row) is datetime.date else row for row in rows
        ]
    elif pyarrow.types.is_duration(arrow_type) and has_nanoseconds:
        arrow_type = pyarrow.duration("ns")
    return pyarrow.array(rows, arrow_type)


def _has_times(arrow_type: pyarrow.DataType) -> bool:
    import pyarrow

    return pyarrow.types.is_temporal(arrow_type) or any(
        _has_times(arrow_type.field(position).type) for position in range(arrow_type.num_fields)
    )


def is_missing(value: object, nan_is_null: bool = False) -> bool:
    is_nan = isinstance(value, float) and value != value
    return value is None or type(value).__name__ in ("NaTType", "NAType") or (nan_is_null and is_nan)


def _check_values(rows: list[Any], fits: Callable[[Any], bool]) -> None:
    for row in rows:
        if row is not None and not fits(row):
            raise ConversionError(f"values that do not fit one type, such as {row!r} among times")
