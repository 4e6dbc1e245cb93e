"""Frames of other libraries whose columns are converted or computed only when a scan asks for them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, Protocol

from thresher._arrays import columns_of_pandas, table_of
from thresher._arrow import is_instance, stream_of

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow.dataset

#: An operator of SQL, the position of the column that it tests, and constants in the form in which they are
#: stored; or "AND" or "OR", -1, and conditions. None stands for a condition that has no such form.
Condition = tuple[str, int, list[Any]] | None

_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class DeferredTable(Protocol):
    """What the engine calls. Both methods return an Arrow stream capsule."""

    @property
    def origin(self) -> object:
        """The same object for all tables whose rows a statement must compute only once."""

    def empty_stream(self) -> object:
        """All columns, and no rows."""

    def stream(self, columns: Sequence[int], condition: Condition, limit: int | None) -> object:
        """These columns, or any one if there are none.

        It may leave out the rows that fail `condition`, and those after the first `limit`.
        """


def source_of(data: Any, purpose: str) -> DeferredTable | object:
    """What the engine makes a table of: a `DeferredTable` if the data can be one, and otherwise a stream."""
    if is_instance(data, "polars", "LazyFrame"):
        return _PolarsTable(data)
    if is_instance(data, "pandas", "DataFrame") and not any(map(_has_arrow_dictionary, data.dtypes)):
        return _PandasTable(data)
    if is_instance(data, "pyarrow.dataset", "Dataset"):
        return _DatasetTable(data)
    if is_instance(data, "pyarrow.dataset", "Scanner"):
        return _ScannerTable(data)
    return stream_of(data, purpose)


def _has_arrow_dictionary(dtype: object) -> bool:
    """The type of such a column may depend on the labels of all its chunks."""
    return "dictionary<" in str(getattr(dtype, "pyarrow_dtype", ""))


def _predicate(condition: Condition, comparison: Callable[[str, int, list[Any]], Any]) -> Any:
    """Another library's expression that holds at least where the condition does. None holds everywhere."""
    if condition is None:
        return None
    name, _, operands = condition
    if name not in ("AND", "OR"):
        return comparison(*condition)
    terms = [term for operand in operands if (term := _predicate(operand, comparison)) is not None]
    if not terms or (name == "OR" and len(terms) < len(operands)):
        return None
    return reduce(operator.and_ if name == "AND" else operator.or_, terms)


class _PandasTable:
    def __init__(self, frame: pandas.DataFrame) -> None:
        self._columns = columns_of_pandas(frame)
        self._row_count = len(frame)
        self.origin = self._columns

    def empty_stream(self) -> object:
        return stream_of(table_of([column.without_rows() for column in self._columns]), "read")

    def stream(self, columns: Sequence[int], condition: Condition, limit: int | None) -> object:
        import pyarrow

        chosen = [self._columns[position] for position in columns]
        if not chosen:
            return stream_of(pyarrow.table({"": pyarrow.nulls(self._row_count)}), "read")
        return stream_of(table_of([column.converted(limit) for column in chosen]), "read")


class _PolarsTable:
    def __init__(self, frame: polars.LazyFrame) -> None:
        self.origin = self._frame = frame
        self._schema = frame.collect_schema()
        self._names = self._schema.names()

    def empty_stream(self) -> object:
        return stream_of(self._schema.to_frame(), "read")

    def stream(self, columns: Sequence[int], condition: Condition, limit: int | None) -> object:
        import polars

        frame = self._frame
        if (predicate := _predicate(condition, self._comparison)) is not None:
            frame = frame.filter(predicate)
        if limit is not None and limit < 2**32:
            frame = frame.head(limit)
        # By position, since Polars takes some names for patterns.
        chosen = [polars.nth(position) for position in columns] or [polars.repeat(None, polars.len())]
        return stream_of(frame.select(chosen).collect(), "read")

    def _comparison(self, name: str, position: int, operands: list[Any]) -> polars.Expr | None:
        import polars

        dtype = self._schema[self._names[position]]
        if not _compares_alike(dtype) or self._names[position].startswith(("^", "*")):
            return None
        column = polars.col(self._names[position])
        if name in ("IS NULL", "IS NOT NULL"):
            return column.is_null() if name == "IS NULL" else column.is_not_null()
        if name == "IN":
            return column.is_in(polars.Series(operands).cast(dtype).implode())
        compare = _COMPARISONS.get(name)
        return None if compare is None else compare(column, polars.lit(operands[0]).cast(dtype))


def _compares_alike(dtype: polars.DataType) -> bool:
    """Whether Polars stores and orders the values of a type as the engine does."""
    import polars

    if isinstance(dtype, polars.Datetime):
        return dtype.time_unit != "ms"
    return dtype.is_integer() or dtype in (polars.Float64, polars.Boolean, polars.String, polars.Date)


class _DatasetTable:
    def __init__(self, dataset: pyarrow.dataset.Dataset) -> None:
        self.origin = dataset
        self._schema = dataset.schema

    def empty_stream(self) -> object:
        return stream_of(self._schema.empty_table(), "read")

    def stream(self, columns: Sequence[int], condition: Condition, limit: int | None) -> object:
        import pyarrow.dataset

        chosen = {str(position): pyarrow.dataset.field(position) for position in columns}
        scanner = self._scanner(
            columns=chosen or {"": pyarrow.dataset.scalar(None)},
            filter=_predicate(condition, self._comparison),
        )
        return stream_of(scanner.to_table() if limit is None else scanner.head(limit), "read")

    def _scanner(self, **needs: object) -> pyarrow.dataset.Scanner:
        return self.origin.scanner(**needs)

    def _comparison(self, name: str, position: int, operands: list[Any]) -> pyarrow.dataset.Expression | None:
        import pyarrow.dataset
        from pyarrow import types

        field = self._schema.field(position)
        column = pyarrow.dataset.field(field.name)
        is_stored_alike = types.is_timestamp(field.type) and field.type.unit in ("us", "ns")
        kinds = (types.is_integer, types.is_boolean, types.is_date32, types.is_string, types.is_large_string)
        # Floats are left out, since Arrow's NaN is neither equal to nor greater than any number.
        if not (is_stored_alike or any(is_kind(field.type) for is_kind in kinds)):
            return None
        if name in ("IS NULL", "IS NOT NULL"):
            return column.is_null() if name == "IS NULL" else column.is_valid()
        values = pyarrow.array(operands, field.type)
        compare = _COMPARISONS.get(name)
        return column.isin(values) if name == "IN" else compare and compare(column, values[0])


class _ScannerTable(_DatasetTable):
    """A scanner has its own columns and filter, which cannot be changed. Ours apply to its batches."""

    def __init__(self, scanner: pyarrow.dataset.Scanner) -> None:
        self.origin = scanner
        self._schema = scanner.projected_schema

    def _scanner(self, **needs: object) -> pyarrow.dataset.Scanner:
        import pyarrow.dataset

        return pyarrow.dataset.Scanner.from_batches(self.origin.to_reader(), **needs)
