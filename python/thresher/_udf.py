"""Python functions in queries."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from thresher._arguments import in_range
from thresher._engine import Expression
from thresher._expr import Expr, operation
from thresher._types import DataType
from thresher._udf_threads import Definition, arrow_type
from thresher.errors import InvalidInputError


def udf(
    *,
    return_type: DataType,
    batch_size: int = 16_384,
    max_concurrency: int | None = None,
    num_cpus: float = 1,
    num_gpus: float = 0,
) -> Callable[[Callable[..., Any]], Function]:
    """Make a function of Arrow arrays, or a class whose instances are such functions, callable in queries.

    It is given a `pyarrow.Array` for each argument, NULLs and constants too, and returns as many values: an
    array of pyarrow or NumPy, a series or a list. It runs on threads of its own, each with one instance of a
    class, which is made at its first call and kept. What it raises ends the query, and reaches its caller.

    Args:
        return_type: As "DOUBLE", `float` or `pyarrow.float64()`.
        batch_size: The most rows in a call.
        max_concurrency: The most threads; by default one for a class, and otherwise one for each processor.
        num_cpus: On a cluster, what Ray gives each task that calls it.
        num_gpus: Likewise.
    """

    def decorate(target: Callable[..., Any]) -> Function:
        default = 1 if isinstance(target, type) else len(os.sched_getaffinity(0))
        threads = in_range(
            "max_concurrency", default if max_concurrency is None else max_concurrency, 1, 1024
        )
        definition = Definition(
            getattr(target, "__name__", "function"),
            target if isinstance(target, type) else lambda: target,
            arrow_type(return_type),
            in_range("batch_size", batch_size, 1, 2**24),
            threads,
            _resource_amount("num_cpus", num_cpus, 0.01),
            _resource_amount("num_gpus", num_gpus, 0),
        )
        return Function(target, definition)

    return decorate


def _resource_amount(name: str, value: float, least: float) -> float:
    if not least <= value <= 1024 or (value > 1 and value % 1):
        raise InvalidInputError(f"{name} must be {least} to 1024, and whole if it is above 1, not {value}")
    return value


class Function:
    """What `udf` makes. Calling it on expressions gives an expression, and SQL calls it by its name."""

    __name__: str

    def __init__(self, target: Callable[..., Any], definition: Definition) -> None:
        self.__name__ = definition.name
        functools.update_wrapper(self, target, updated=())
        self._target = target
        self._definition = definition
        self._native = definition.start()

    def __call__(self, *arguments: object) -> Expr:
        """The expression that calls it. A string among the arguments is a constant."""
        if all(isinstance(argument, str) for argument in arguments):
            raise TypeError(f"{self.__name__} needs a column among its arguments, as col(name)")
        call = operation(
            lambda *parts: Expression.call(self._native.name(), parts, function=self._native), *arguments
        )
        return call if call._name else call.alias(self.__name__)

    def with_init_args(self, *args: object, **kwargs: object) -> Function:
        """A copy of a function made from a class, whose instances are constructed with these arguments."""
        if not isinstance(self._target, type):
            raise TypeError(f"{self.__name__} is not a class")
        set_up = functools.partial(self._target, *args, **kwargs)
        return Function(self._target, replace(self._definition, set_up=set_up))
