"""The ways to name a type: as SQL does, or by a type of Python or of pyarrow."""

from __future__ import annotations

import datetime
import uuid
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, cast, get_args, get_origin

from thresher import _engine
from thresher._arguments import one_of, quoted
from thresher._arrow import is_instance

if TYPE_CHECKING:
    import pyarrow

DataType: TypeAlias = "str | type | pyarrow.DataType"

TimeUnit: TypeAlias = Literal["ms", "us", "ns"]


_TIMESTAMPS = {"ms": "TIMESTAMP_MS", "us": "TIMESTAMP", "ns": "TIMESTAMP_NS"}


class TypeName(str):
    """An SQL type. Unlike another string, `col` takes it for a type and not for a name."""

    def __call__(self) -> Self:
        return self


class MomentType(TypeName):
    """`Datetime`: any timestamp, or when it is called one with a unit and perhaps a time zone."""

    time_unit: TimeUnit | None = None
    time_zone: str | None = None

    def __call__(self, time_unit: TimeUnit = "us", time_zone: str | None = None) -> Self:
        name = _TIMESTAMPS[one_of("time_unit", time_unit, get_args(TimeUnit))]
        moment = type(self)(name if time_zone is None else f"{name.removesuffix('_MS')} WITH TIME ZONE")
        moment.time_unit, moment.time_zone = time_unit, time_zone
        return moment


class _DurationType(TypeName):
    """The type of exact spans of time. Call it to choose their unit."""

    def __call__(self, time_unit: TimeUnit = "us") -> Self:
        return type(self)(f"DURATION_{one_of('time_unit', time_unit, get_args(TimeUnit)).upper()}")


class _DecimalType(TypeName):
    def __call__(self, precision: int | None = None, scale: int = 0) -> Self:
        return type(self)(f"DECIMAL({precision or 38},{scale})")


# The names that Polars has for SQL's types. Its Date, Time and Binary are those of DB-API.
Boolean = TypeName("BOOLEAN")
Int8 = TypeName("TINYINT")
Int16 = TypeName("SMALLINT")
Int32 = TypeName("INTEGER")
Int64 = TypeName("BIGINT")
Int128 = TypeName("HUGEINT")
UInt8 = TypeName("UTINYINT")
UInt16 = TypeName("USMALLINT")
UInt32 = TypeName("UINTEGER")
UInt64 = TypeName("UBIGINT")
UInt128 = TypeName("UHUGEINT")
Float32 = TypeName("FLOAT")
Float64 = TypeName("DOUBLE")
String = TypeName("VARCHAR")
Utf8 = String
#: Strings that repeat are stored as dictionaries without being asked.
Categorical = String
Datetime = MomentType("TIMESTAMP")
Duration = _DurationType("DURATION_US")
Decimal = _DecimalType("DECIMAL(38,0)")


def List(inner: DataType) -> TypeName:
    """The type of lists of this type."""
    return TypeName(f"{sql_type(inner)}[]")


def Array(inner: DataType, shape: int) -> TypeName:
    """The type of lists of exactly so many items."""
    return TypeName(f"{sql_type(inner)}[{shape}]")


def Field(name: str, dtype: DataType) -> tuple[str, DataType]:
    """A field for `Struct`."""
    return name, dtype


def Struct(fields: Mapping[str, DataType] | Iterable[tuple[str, DataType]]) -> TypeName:
    """The type of structs with these names and types."""
    return TypeName(
        f"STRUCT({', '.join(f'{quoted(name)} {sql_type(kind)}' for name, kind in dict(fields).items())})"
    )


def Enum(categories: Iterable[str]) -> TypeName:
    """The type of these strings, which sort in this order."""
    quote = "'"
    return TypeName(f"ENUM({', '.join(quoted(label, quote) for label in categories)})")


class Schema(dict[str, str]):
    """The SQL type of each column, by its name."""

    def names(self) -> list[str]:
        return list(self)

    def dtypes(self) -> list[str]:
        return list(self.values())

    def len(self) -> int:
        return len(self)


SIGNED_TYPES = (Int8, Int16, Int32, Int64, Int128)
UNSIGNED_TYPES = (UInt8, UInt16, UInt32, UInt64, UInt128)
INTEGER_TYPES = SIGNED_TYPES + UNSIGNED_TYPES
FLOAT_TYPES = (Float32, Float64)
NUMERIC_TYPES = (*INTEGER_TYPES, *FLOAT_TYPES, "DECIMAL")

_PYTHON_TYPES: dict[object, str] = {
    bool: Boolean,
    int: Int64,
    float: Float64,
    str: String,
    bytes: "BLOB",
    datetime.date: "DATE",
    datetime.time: "TIME",
    datetime.datetime: Datetime,
    datetime.timedelta: "INTERVAL",
    uuid.UUID: "UUID",
}


def empty_stream(arrow_type: pyarrow.DataType) -> object:
    import pyarrow

    return pyarrow.RecordBatchReader.from_batches(
        pyarrow.schema({"value": arrow_type}), []
    ).__arrow_c_stream__()


def sql_type(dtype: DataType) -> str:
    if isinstance(dtype, str):
        return dtype
    if is_instance(dtype, "pyarrow", "DictionaryType"):
        return sql_type(cast("pyarrow.DictionaryType", dtype).value_type)
    if is_instance(dtype, "pyarrow", "DataType"):
        return _engine.Frame.of_source(empty_stream(dtype)).schema()[0][1]
    if get_origin(dtype) is list:
        return sql_type(get_args(dtype)[0]) + "[]"
    if dtype not in _PYTHON_TYPES:
        raise TypeError(f"{dtype!r} is not a type: use one such as 'DECIMAL(9, 2)', int or pyarrow.int32()")
    return _PYTHON_TYPES[dtype]


def base_type(name: str) -> str:
    """The first word of an SQL type, such as "DECIMAL" for "DECIMAL(9, 2)", or "LIST" for any list."""
    return "LIST" if name.endswith("]") else name.replace("(", " ").partition(" ")[0]


def is_type(value: object) -> bool:
    """Whether it stands for a type where a string would be a column's name."""
    return (
        isinstance(value, TypeName | type)
        or value in (List, Struct, Enum)
        or is_instance(value, "pyarrow", "DataType")
    )


def is_of_type(name: str, dtype: object) -> bool:
    """Whether an SQL type is that type, or one of its kind if it lacks its parameters, as `Decimal` does."""
    kinds = [
        (Datetime, "TIMESTAMP"),
        (Duration, "DURATION"),
        (Decimal, "DECIMAL"),
        (List, "LIST"),
        (Struct, "STRUCT"),
        (Enum, "ENUM"),
    ]
    for kind, start in kinds:
        if dtype is kind:
            return base_type(name).startswith(start)
    wanted = sql_type(cast("DataType", dtype))
    return name.replace('"', "") == wanted.replace('"', "")
