"""An expression as Narwhals drives it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from narwhals._utils import NO_DEFAULT

import thresher
from thresher.integrations.narwhals.data_types import engine_type

_ACCESSORS = ("str", "dt", "list", "struct", "name")
_OPERATORS = "add sub mul truediv floordiv mod pow and or xor"


def native(value: Any) -> Any:
    return value.native if isinstance(value, Expression) else value


def forward(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Expression:
    """Calls a function of the engine with Narwhals' expressions."""
    return Expression(
        function(*map(native, arguments), **{key: native(each) for key, each in options.items()})
    )


def member(owner: object, name: str) -> Callable[..., Expression]:
    if name.startswith("_"):
        raise AttributeError(name)
    if not hasattr(owner, name):
        raise NotImplementedError(f"Not supported: Narwhals' {name} on a frame of Thresher")
    return partial(forward, getattr(owner, name))


class Accessor:
    """Such as `str`. It spells out the methods whose arguments differ from Polars'."""

    def __init__(self, methods: Any) -> None:
        self._methods = methods

    def __getattr__(self, name: str) -> Callable[..., Expression]:
        return member(self._methods, name)

    def replace(self, value: Expression, pattern: str, *, literal: bool, n: int) -> Expression:
        if n < 0:
            return self.replace_all(value, pattern, literal=literal)
        if n != 1:
            raise NotImplementedError("Not supported: str.replace with an n other than 1 or -1")
        return forward(self._methods.replace, pattern, value.constant_text(), literal=literal)

    def replace_all(self, value: Expression, pattern: str, *, literal: bool) -> Expression:
        return forward(self._methods.replace_all, pattern, value.constant_text(), literal=literal)

    def zfill(self, width: int) -> Expression:
        return forward(self._methods.zfill, width)


class Expression:
    #: Narwhals notes here whether it aggregates, depends on order, and so on.
    _opt_metadata: Any = None

    def __init__(self, expression: thresher.Expr, constant: object = None) -> None:
        self.native = expression
        self._constant = constant

    def constant_text(self) -> str:
        if not isinstance(self._constant, str):
            raise NotImplementedError("Not supported: an expression in the place of a replacement's text")
        return self._constant

    @property
    def _metadata(self) -> Any:
        return self._opt_metadata

    def __narwhals_expr__(self) -> Expression:
        return self

    def __getattr__(self, name: str) -> Any:
        return Accessor(getattr(self.native, name)) if name in _ACCESSORS else member(self.native, name)

    def broadcast(self) -> Expression:
        return self

    def cast(self, dtype: Any) -> Expression:
        return Expression(self.native.cast(engine_type(dtype)))

    def _is_close_float_promote(self) -> Expression:
        return Expression(self.native.cast(thresher.Float64))

    def round(self, decimals: int) -> Expression:
        return Expression(self.native.round(decimals, "half_to_even"))

    def clip_lower(self, lower_bound: Expression) -> Expression:
        return forward(self.native.clip, lower_bound)

    def clip_upper(self, upper_bound: Expression) -> Expression:
        return forward(self.native.clip, None, upper_bound)

    def is_between(self, lower_bound: Expression, upper_bound: Expression, closed: str) -> Expression:
        return forward(self.native.is_between, lower_bound, upper_bound, closed)

    def is_in(self, other: Sequence[Any]) -> Expression:
        return forward(self.native.is_in, other)

    def fill_null(self, value: Expression | None = None, **options: Any) -> Expression:
        return forward(self.native.fill_null, *([] if options["strategy"] else [value]), **options)

    def first(self, order_by: Sequence[str] = ()) -> Expression:
        return Expression(self._sorted(order_by).first())

    def last(self, order_by: Sequence[str] = ()) -> Expression:
        return Expression(self._sorted(order_by).last())

    def _sorted(self, keys: Sequence[str]) -> thresher.Expr:
        return self.native.sort_by(list(keys)) if keys else self.native

    def any_value(self, *, ignore_nulls: bool) -> Expression:
        return Expression(self.native.first(ignore_nulls=ignore_nulls))

    def mode(self, *, keep: str) -> Expression:
        return Expression(self.native.mode().first() if keep == "any" else self.native.mode())

    def over(self, partition_by: Sequence[str], order_by: Sequence[str]) -> Expression:
        return Expression(self.native.over(list(partition_by) or None, order_by=list(order_by) or None))

    def replace_strict(
        self, default: Any = NO_DEFAULT, *, old: Sequence[Any], new: Sequence[Any], return_dtype: Any
    ) -> Expression:
        options = {} if default is NO_DEFAULT else {"default": default}
        return forward(
            self.native.replace_strict,
            old,
            new,
            return_dtype=return_dtype and engine_type(return_dtype),
            **options,
        )


def _operator(name: str) -> Callable[..., Expression]:
    return lambda self, *other: forward(getattr(self.native, name), *other)


for _name in [side + name for name in _OPERATORS.split() for side in ("", "r")] + [
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "neg",
    "invert",
]:
    setattr(Expression, f"__{_name}__", _operator(f"__{_name}__"))
