"""Casts, replacements, bins and Python functions of single values."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, Self

from thresher import _udf_threads
from thresher._engine import Expression
from thresher._expr.numbers import Numbers
from thresher._nodes import constant
from thresher._types import INTEGER_TYPES, DataType, Enum, MomentType, sql_type
from thresher.errors import InvalidInputError

_NOT_GIVEN: Any = object()


class Values(Numbers):
    """The methods of `Expr` that turn a value of any type into another."""

    def cast(self, dtype: DataType, *, strict: bool = True) -> Self:
        """The value in another type, such as "DECIMAL(9, 2)", `int` or `pyarrow.int32()`.

        A value that does not convert raises an error, or becomes NULL unless `strict`.
        """
        if isinstance(dtype, MomentType) and dtype.time_unit is not None:
            return self._by_type(lambda value, source: value._as_moment(source, dtype, strict))
        name = sql_type(dtype)

        def convert(value: Expression) -> Expression:
            parts = [value, constant(None).cast(name, False), constant(strict)]
            return Expression.call("python before_cast", parts).cast(name, not strict)

        return self._apply(convert)

    def _as_moment(self, source: str, target: MomentType, strict: bool) -> Self:
        """An integer counts the target's units since 1970, and a time without a zone is one in UTC."""
        plain = "TIMESTAMP_NS" if target.time_unit == "ns" else "TIMESTAMP"
        if source in INTEGER_TYPES:
            maker = {"ms": "make_timestamp_ms", "us": "make_timestamp", "ns": "make_timestamp_ns"}
            moment = self.cast("BIGINT")._call(maker[str(target.time_unit)])
        elif source.startswith("TIMESTAMP"):
            moment = self._call("python convert_zone", "UTC")._call("python local_time").cast(plain)
        else:
            moment = self.cast(plain, strict=strict)
        if target.time_unit == "ms":
            moment = moment._call_reflected("date_trunc", "millisecond")
        return (
            moment.cast(str(target))
            if target.time_zone is None
            else moment._call("python convert_zone", target.time_zone)
        )

    def replace(self, old: object, new: object = _NOT_GIVEN) -> Self:
        """With some values replaced: those of a dict, or `old` by `new`, which may be lists."""
        cases = self._replacements(old, new)
        return self._cases(*cases, self) if cases else self

    def replace_strict(
        self,
        old: object,
        new: object = _NOT_GIVEN,
        *,
        default: object = _NOT_GIVEN,
        return_dtype: DataType | None = None,
    ) -> Self:
        """As `replace`, but any other value becomes `default`. Without one, all but NULL are errors."""
        cases = self._replacements(old, new)
        if default is _NOT_GIVEN:
            problem = self.cast(str)._call_reflected(
                "||", "replace_strict needs a default, or a replacement for "
            )
            cases += [self.is_null(), None]
            default = problem._call("error")
        result = self._cases(*cases or [False, None], default)
        return result if return_dtype is None else result.cast(return_dtype)

    def _replacements(self, old: object, new: object) -> list[object]:
        if isinstance(old, Mapping):
            new, old = list(old.values()), list(old)
        if new is _NOT_GIVEN:
            raise TypeError("replace needs the new values, unless the old ones are the keys of a dict")
        olds = list(old) if isinstance(old, list | tuple) else [old]
        news = list(new) if isinstance(new, list | tuple) else [new]
        if len(news) not in (1, len(olds)):
            raise InvalidInputError(f"There are {len(olds)} old values, but {len(news)} new ones")
        pairs = zip(olds, news * len(olds) if len(news) == 1 else news, strict=True)
        return [part for value, replacement in pairs for part in (self.eq_missing(value), replacement)]

    def cut(
        self, breaks: Sequence[float], *, labels: Sequence[str] | None = None, left_closed: bool = False
    ) -> Self:
        """The bin between the `breaks` that holds the number, as an ENUM of labels such as "(1, 2.5]"."""
        edges = sorted(breaks)
        texts = ["-inf", *(repr(edge).removesuffix(".0") for edge in edges), "inf"]
        if labels is None:
            labels = [
                f"[{low}, {high})" if left_closed else f"({low}, {high}]" for low, high in pairwise(texts)
            ]
        if len(labels) != len(edges) + 1:
            raise InvalidInputError(f"{len(edges)} breaks need {len(edges) + 1} labels, not {len(labels)}")
        tests = [self < edge if left_closed else self <= edge for edge in edges]
        tests.append(self._call("python nan_to_null").is_not_null())
        cases = [part for pair in zip(tests, labels, strict=True) for part in pair]
        return self._cases(*cases, None).cast(Enum(labels))

    def repeat_by(self, by: object) -> Self:
        """A list of the value, so many times."""
        count = self._column(by)
        repeated = self._call("python list_value")._call("python list_resize", count, self)
        return self._if_else(count.is_not_null(), repeated)

    def map_elements(
        self,
        function: Callable[[Any], object],
        return_dtype: DataType | None = None,
        *,
        skip_nulls: bool = True,
    ) -> Self:
        """What a Python function gives for each value, in the type `return_dtype` or that of its annotation.

        This is slow: `udf` calls a function on many values at once.
        """
        if return_dtype is None and inspect.isfunction(function):
            return_dtype = inspect.get_annotations(function, eval_str=True).get("return")
        if return_dtype is None:
            raise TypeError("map_elements needs return_dtype, or a function whose result is annotated")

        def each(values: Any) -> list[object]:
            return [None if value is None and skip_nulls else function(value) for value in values.to_pylist()]

        name = getattr(function, "__name__", "function")
        native = _udf_threads.Definition(name, lambda: each, _udf_threads.arrow_type(return_dtype)).start()
        return self._apply(lambda value: Expression.call(native.name(), [value], function=native))

    def hash(self) -> Self:
        """A hash of 64 bits, which is the same on every machine and in every release."""
        return self._call("hash")
