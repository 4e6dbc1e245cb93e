"""The functions of numbers."""

from __future__ import annotations

from typing import Literal, Self

from thresher._arguments import in_range, one_of
from thresher._expr.operators import Operators


class Numbers(Operators):
    """The methods of `Expr` for numbers."""

    def is_nan(self) -> Self:
        """Whether the number is NaN."""
        return self._call("isnan")

    def is_not_nan(self) -> Self:
        """Whether the number is not NaN."""
        return ~self.is_nan()

    def is_finite(self) -> Self:
        """Whether the number is neither infinite nor NaN."""
        return self._call("isfinite")

    def is_infinite(self) -> Self:
        """Whether the number is infinite."""
        return self._call("isinf")

    def is_close(
        self, other: object, *, abs_tol: float = 0.0, rel_tol: float = 1e-09, nans_equal: bool = False
    ) -> Self:
        """Whether the two differ by at most a tolerance, as in `math.isclose`."""
        right = self._operand(other)
        tolerance = (abs(self)._call("greatest", abs(right)) * rel_tol)._call("greatest", abs_tol)
        is_near = self._if_else(
            self.is_finite() & right.is_finite(), abs(self - right) <= tolerance, self == right
        )
        return self._if_else(self.is_nan() & right.is_nan(), nans_equal, is_near)

    def fill_nan(self, value: object) -> Self:
        """The number, or another value in place of NaN."""
        return self._if_else(self.is_nan(), value, self)

    def abs(self) -> Self:
        """The number without its sign."""
        return self.__abs__()

    def round(
        self, decimals: int = 0, mode: Literal["half_away_from_zero", "half_to_even"] = "half_away_from_zero"
    ) -> Self:
        """The nearest number with so many decimals. By default, halves go away from zero."""
        is_even = one_of("mode", mode, ["half_away_from_zero", "half_to_even"]) == "half_to_even"
        return self._call("round_even" if is_even else "round", decimals)

    def round_sig_figs(self, digits: int) -> Self:
        """The nearest number with so many significant digits."""
        places = (in_range("number of digits", digits, 1, 38) - 1) - abs(self).log10().floor()
        has_digits = self.is_finite() & self.ne(0)
        return self._if_else(
            has_digits, self._call("round", places._apply(lambda n: n.cast("INTEGER", True))), self
        )

    def floor(self) -> Self:
        """The nearest whole number at or below."""
        return self._call("python floor")

    def ceil(self) -> Self:
        """The nearest whole number at or above."""
        return self._call("python ceil")

    def sqrt(self) -> Self:
        """The square root."""
        return self._call("sqrt")

    def exp(self) -> Self:
        """e to this power."""
        return self._call("exp")

    def log(self, base: object = None) -> Self:
        """The logarithm, by default the natural one."""
        return self._call("ln") if base is None else self._call_reflected("log", base)

    def pow(self, exponent: object) -> Self:
        """The number to a power."""
        return self**exponent

    def sign(self) -> Self:
        """-1, 0 or 1, or NaN for NaN."""
        return self._cases(self._call("python nan_to_null") > 0, 1, self < 0, -1, self)

    def log1p(self) -> Self:
        """The natural logarithm of one more."""
        # The quotient makes up for the rounding of the sum.
        more = self + 1.0
        return self._cases(more.eq(1), self, self.is_infinite(), more.log(), more.log() * (self / (more - 1)))

    def log10(self) -> Self:
        """The logarithm to base 10."""
        return self._call("log")

    def cbrt(self) -> Self:
        """The cube root."""
        return self._call("cbrt")

    def sin(self) -> Self:
        """The sine."""
        return self._call("sin")

    def cos(self) -> Self:
        """The cosine."""
        return self._call("cos")

    def tan(self) -> Self:
        """The tangent."""
        return self._call("tan")

    def cot(self) -> Self:
        """The cotangent."""
        return self._call("cot")

    def arcsin(self) -> Self:
        """The inverse sine."""
        return self._call("asin")

    def arccos(self) -> Self:
        """The inverse cosine."""
        return self._call("acos")

    def arctan(self) -> Self:
        """The inverse tangent."""
        return self._call("atan")

    def sinh(self) -> Self:
        """The hyperbolic sine."""
        return self._call("sinh")

    def cosh(self) -> Self:
        """The hyperbolic cosine."""
        return self._call("cosh")

    def tanh(self) -> Self:
        """The hyperbolic tangent."""
        return self._call("tanh")

    def arcsinh(self) -> Self:
        """The inverse hyperbolic sine."""
        return self._call("asinh")

    def arccosh(self) -> Self:
        """The inverse hyperbolic cosine."""
        return self._call("acosh")

    def arctanh(self) -> Self:
        """The inverse hyperbolic tangent."""
        return self._call("atanh")

    def degrees(self) -> Self:
        """The angle in degrees."""
        return self._call("degrees")

    def radians(self) -> Self:
        """The angle in radians."""
        return self._call("radians")

    def clip(self, lower_bound: object = None, upper_bound: object = None) -> Self:
        """The value, limited to the bounds. NULL and NaN stay as they are, and are ignored as bounds."""
        number = self._call("python nan_to_null")
        parts = []
        for symbol, bound in (("python <", lower_bound), ("python >", upper_bound)):
            if bound is not None:
                parts += [
                    number._call(symbol, self._operand(bound)._call("python nan_to_null")),
                    self._operand(bound),
                ]
        return self._cases(*parts, self) if parts else self
