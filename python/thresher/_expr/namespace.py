"""The base of `expr.str`, `expr.dt` and the other namespaces."""

from __future__ import annotations

from typing import Generic, TypeVar

from thresher._expr.selections import Selections
from thresher._left_out import Explains

E = TypeVar("E", bound=Selections)


class Namespace(Explains, Generic[E]):
    """`E` is `Expr`, which returns its namespaces and so cannot be imported by them."""

    def __init__(self, expr: E) -> None:
        self._expr = expr
