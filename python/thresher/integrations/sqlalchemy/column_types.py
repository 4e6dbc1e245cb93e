"""SQLAlchemy's types as the engine's, and back."""

from __future__ import annotations

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from sqlalchemy import types
from sqlalchemy.engine import processors
from sqlalchemy.sql import compiler

from thresher._types import INTEGER_TYPES, base_type


class TypeCompiler(compiler.GenericTypeCompiler):
    def visit_FLOAT(self, type_: types.Float[Any], **options: Any) -> str:
        """As in standard SQL, where only the precision makes it narrower than a double."""
        return "FLOAT" if type_.precision is not None and type_.precision <= 24 else "DOUBLE"

    def visit_NUMERIC(self, type_: types.Numeric[Any], **options: Any) -> str:
        """A bare DECIMAL would round to three places."""
        if type_.precision is None:
            return f"DECIMAL(38, {type_.scale if type_.scale is not None else 18})"
        return f"DECIMAL({type_.precision}, {type_.scale or 0})"

    visit_DECIMAL = visit_NUMERIC

    def visit_TIMESTAMP(self, type_: types.DateTime, **options: Any) -> str:
        return "TIMESTAMPTZ" if type_.timezone else "TIMESTAMP"

    visit_DATETIME = visit_TIMESTAMP

    def visit_TIME(self, type_: types.Time, **options: Any) -> str:
        return "TIMETZ" if type_.timezone else "TIME"

    def visit_CLOB(self, type_: types.Text, **options: Any) -> str:
        return self.visit_TEXT(type_, **options)

    def visit_JSON(self, type_: types.JSON, **options: Any) -> str:
        return "JSON"

    def visit_INTERVAL(self, type_: Any, **options: Any) -> str:
        return "INTERVAL"

    def visit_ARRAY(self, type_: types.ARRAY[Any], **options: Any) -> str:
        return self.process(type_.item_type, **options) + "[]" * (type_.dimensions or 1)


class Interval(types.TypeEngine[Any]):
    """SQLAlchemy's own would be stored as a timestamp."""

    __visit_name__ = "INTERVAL"

    @classmethod
    def adapt_emulated_to_native(cls, impl: Any, **options: Any) -> Interval:
        return cls()

    def literal_processor(self, dialect: Any) -> Callable[[Any], str]:
        return lambda span: f"INTERVAL '{span.days} days {span.seconds}.{span.microseconds:06} seconds'"


class Array(types.ARRAY[Any]):
    def bind_processor(self, dialect: Any) -> Callable[[Any], Any] | None:
        return _for_items(self.item_type.dialect_impl(dialect).bind_processor(dialect))

    def result_processor(self, dialect: Any, coltype: object) -> Callable[[Any], Any] | None:
        return _for_items(self.item_type.dialect_impl(dialect).result_processor(dialect, coltype))


def _for_items(convert: Callable[[Any], Any] | None) -> Callable[[Any], Any] | None:
    def apply(value: Any) -> Any:
        return [apply(item) for item in value] if isinstance(value, list) else convert and convert(value)

    return convert and apply


class _Number:
    """Gives a float or a `Decimal` as the type asks, whichever the column has."""

    def result_processor(self: Any, dialect: Any, coltype: object) -> Callable[[Any], Any] | None:
        if not self.asdecimal:
            return processors.to_float  # type: ignore[no-any-return]
        if coltype in ("FLOAT", "DOUBLE"):
            return processors.to_decimal_processor_factory(Decimal, self._effective_decimal_return_scale)
        return lambda value: None if value is None else Decimal(value)


class Numeric(_Number, types.Numeric[Any]):
    pass


class Float(_Number, types.Float[Any]):
    pass


class JsonPath(types.JSON.JSONPathType):
    def bind_processor(self, dialect: Any) -> Callable[[Any], str]:
        return lambda steps: "$" + "".join(map(_path_step, steps))

    def literal_processor(self, dialect: Any) -> Callable[[Any], str]:
        quote = types.String().literal_processor(dialect)  # type: ignore[no-untyped-call]
        return lambda steps: quote(self.bind_processor(dialect)(steps))


class JsonKey(types.JSON.JSONIndexType):
    def bind_processor(self, dialect: Any) -> Callable[[Any], str]:
        return lambda step: "$" + _path_step(step)

    literal_processor = JsonPath.literal_processor  # type: ignore[assignment]


def _path_step(step: int | str) -> str:
    if isinstance(step, int):
        return f"[{step}]" if step >= 0 else f"[#{step}]"
    return '."' + step.replace("\\", "\\\\").replace('"', '\\"') + '"'


IMPLEMENTATIONS: dict[Any, Any] = {
    types.ARRAY: Array,
    types.Interval: Interval,
    types.Numeric: Numeric,
    types.Float: Float,
    types.JSON.JSONPathType: JsonPath,
    types.JSON.JSONIndexType: JsonKey,
    types.JSON.JSONIntIndexType: JsonKey,
    types.JSON.JSONStrIndexType: JsonKey,
}

_BY_NAME: dict[str, Callable[[], types.TypeEngine[Any]]] = {
    **dict.fromkeys(INTEGER_TYPES, types.BigInteger),
    "TINYINT": types.SmallInteger,
    "SMALLINT": types.SMALLINT,
    "INTEGER": types.INTEGER,
    "BIGINT": types.BIGINT,
    "BOOLEAN": types.BOOLEAN,
    "FLOAT": types.REAL,
    "DOUBLE": types.DOUBLE,
    "VARCHAR": types.VARCHAR,
    "BLOB": types.BLOB,
    "DATE": types.DATE,
    "INTERVAL": types.Interval,
    "JSON": types.JSON,
    "UUID": types.UUID,
}


def reflected_type(name: str) -> types.TypeEngine[Any]:
    """Values of a type that SQLAlchemy lacks, such as a struct, pass through as they are."""
    base = base_type(name)
    if base == "LIST":
        item = re.sub(r"(\[\d*\])+$", "", name)
        return types.ARRAY(reflected_type(item), dimensions=name[len(item) :].count("["))
    if base == "DECIMAL":
        precision, scale = map(int, re.findall(r"\d+", name))
        return types.DECIMAL(precision, scale)
    if base == "ENUM":
        return types.Enum(*(label.replace("''", "'") for label in re.findall(r"'((?:[^']|'')*)'", name)))
    if base.startswith("TIME"):
        return (types.TIMESTAMP if base.startswith("TIMESTAMP") else types.TIME)(timezone="ZONE" in name)
    return _BY_NAME.get(base, types.NullType)()
