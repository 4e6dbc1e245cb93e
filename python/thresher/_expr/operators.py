"""Operators, and the tests of a value."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Literal, NoReturn, Self, cast

from thresher import _nodes
from thresher._arguments import one_of
from thresher._arrays import is_missing
from thresher._engine import Expression
from thresher._expr import row_sets
from thresher._expr.operand import Operand
from thresher._nodes import Node
from thresher._query import FrameLike, is_dataframe


class Operators(Operand):
    """The operators of `Expr`, and its tests."""

    def __eq__(self, other: object) -> Self:  # type: ignore[override]
        return self._compare("=", other)

    def __ne__(self, other: object) -> Self:  # type: ignore[override]
        return self._compare("<>", other)

    def __lt__(self, other: object) -> Self:
        return self._call("python <", other)

    def __le__(self, other: object) -> Self:
        return self._call("python <=", other)

    def __gt__(self, other: object) -> Self:
        return self._call("python >", other)

    def __ge__(self, other: object) -> Self:
        return self._call("python >=", other)

    def __add__(self, other: object) -> Self:
        """The sum."""
        return self._call("python +", other)

    def __radd__(self, other: object) -> Self:
        return self._call_reflected("python +", other)

    def __sub__(self, other: object) -> Self:
        """The difference."""
        return self._call("python -", other)

    def __rsub__(self, other: object) -> Self:
        return self._call_reflected("python -", other)

    def __mul__(self, other: object) -> Self:
        """The product."""
        return self._call("python *", other)

    def __rmul__(self, other: object) -> Self:
        return self._call_reflected("python *", other)

    def __truediv__(self, other: object) -> Self:
        """The quotient."""
        return self._call("python /", other)

    def __rtruediv__(self, other: object) -> Self:
        return self._call_reflected("python /", other)

    def __floordiv__(self, other: object) -> Self:
        """The quotient, rounded down."""
        return self._call("python //", other)

    def __rfloordiv__(self, other: object) -> Self:
        return self._call_reflected("python //", other)

    def __mod__(self, other: object) -> Self:
        """The remainder, which has the divisor's sign."""
        return self._call("python %", other)

    def __rmod__(self, other: object) -> Self:
        return self._call_reflected("python %", other)

    def __pow__(self, other: object) -> Self:
        return self._call("python **", other)

    def __rpow__(self, other: object) -> Self:
        return self._call_reflected("python **", other)

    def __neg__(self) -> Self:
        """The value with the opposite sign."""
        return self._call("python -")

    def __abs__(self) -> Self:
        return self._call("python abs")

    def __and__(self, other: object) -> Self:
        return self._chain("python &", other)

    def __or__(self, other: object) -> Self:
        return self._chain("python |", other)

    def __xor__(self, other: object) -> Self:
        """Whether just one of two booleans is true, or the same for each bit of integers."""
        return self._call("python ^", other)

    def __invert__(self) -> Self:
        """The opposite of a boolean, or of each bit of an integer."""
        return self._call("python ~")

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    # The operators by name.
    add = __add__
    sub = __sub__
    mul = __mul__
    truediv = __truediv__
    floordiv = __floordiv__
    mod = __mod__
    eq = __eq__
    ne = __ne__
    lt = __lt__
    le = __le__
    gt = __gt__
    ge = __ge__
    xor = __xor__
    neg = __neg__
    not_ = __invert__

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "An expression has no truth until it runs. Write &, | and ~ for and, or and not, with each "
            "comparison in parentheses, and is_in for in"
        )

    def and_(self, *others: object) -> Self:
        """`&` of all."""
        return reduce(lambda left, right: left & right, others, self)

    def or_(self, *others: object) -> Self:
        """`|` of all."""
        return reduce(lambda left, right: left | right, others, self)

    def is_null(self) -> Self:
        """Whether the value is NULL. `== None` is itself NULL, as in SQL."""
        return self._apply(Expression.is_null)

    def is_not_null(self) -> Self:
        """Whether there is a value."""
        return ~self.is_null()

    def eq_missing(self, other: object) -> Self:
        """Whether the two are equal, or are both NULL."""
        return self._compare("is", other)

    def ne_missing(self, other: object) -> Self:
        """Whether the two differ, or just one is NULL."""
        return self._compare("is not", other)

    def is_between(
        self, lower: object, upper: object, closed: Literal["both", "left", "right", "none"] = "both"
    ) -> Self:
        """Whether the value is within the bounds, of which those that are `closed` count."""
        one_of("closed", closed, ["both", "left", "right", "none"])
        # SQL's BETWEEN computes the value once, but would order the labels of an ENUM as text.
        if closed == "both" and not any(isinstance(bound, str | Operand) for bound in (lower, upper)):
            return self._apply(Expression.between, lower, upper)
        return (self >= lower if closed in ("both", "left") else self > lower) & (
            self <= upper if closed in ("both", "right") else self < upper
        )

    def is_in(self, values: Iterable[object] | FrameLike | Operand) -> Self:
        """Whether the value is among constants, the rows of a DataFrame of one column, or a list's items.

        A NULL among those matches nothing, and a NULL value gives NULL.
        """
        if isinstance(values, Operand):
            return self._if_else(self.is_not_null(), self._call_reflected("list_contains", values))
        if is_dataframe(values):
            value, rows = row_sets.split(self._node)
            return self._of(rows.holding(_nodes.in_subquery(value, values.drop_nulls()._query)), self._name)
        if isinstance(values, str | bytes):
            raise TypeError(f"is_in takes a collection of values, not {values!r}")
        items = values.to_pylist() if hasattr(values, "to_pylist") else list(cast("Iterable[object]", values))
        items = [item for item in items if not is_missing(item)]
        if not items:
            return self._if_else(self.is_not_null(), False)
        return self._apply(lambda value, *candidates: value.is_among(candidates), *items)

    def _chain(self, operator: str, other: object) -> Self:
        """Flattens nested `&` or `|`, so that a loop makes a wide expression, not a deep one."""
        right = self._operand(other)
        terms: list[Node] = []
        for node in (self._node, right._node):
            terms += node.children if node.kind == "chain" and node.value == operator else [node]
        return self._of(row_sets.combine("chain", operator, terms), self._name or right._name)
