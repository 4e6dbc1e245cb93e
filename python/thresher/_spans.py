"""Lengths of time, or of an integer index, for the windows that roll or repeat along a column."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from thresher import _engine
from thresher._arguments import one_of
from thresher._engine import Expression
from thresher._nodes import Frame, constant
from thresher.errors import InvalidInputError

#: A `timedelta`, text such as "1h30m" or "2mo", or "3i" for a length along a column of integers.
IntoSpan: TypeAlias = str | datetime.timedelta
#: The ends that belong to a window.
Closed: TypeAlias = Literal["left", "right", "both", "none"]

_MICROS_PER_DAY = 86_400 * 10**6
#: The months, the days and the ticks of each unit.
_UNITS = {
    "i": (0, 0, 1),
    "us": (0, 0, 1),
    "ms": (0, 0, 1000),
    "s": (0, 0, 10**6),
    "m": (0, 0, 60 * 10**6),
    "h": (0, 0, 3600 * 10**6),
    "d": (0, 1, 0),
    "w": (0, 7, 0),
    "mo": (1, 0, 0),
    "q": (3, 0, 0),
    "y": (12, 0, 0),
}


@dataclass(frozen=True)
class Span:
    months: int = 0
    days: int = 0
    #: Microseconds, or the steps of an index.
    ticks: int = 0
    is_index: bool = False

    @staticmethod
    def of(span: IntoSpan) -> Span:
        if isinstance(span, datetime.timedelta):
            length = Span(0, abs(span).days, abs(span).seconds * 10**6 + abs(span).microseconds)
            return -length if span.days < 0 else length
        units = "|".join(unit for unit in _UNITS if unit != "i")
        if not isinstance(span, str) or not re.fullmatch(rf"-?(\d+i|(\d+({units}))+)", span):
            raise InvalidInputError(
                f'A span is a timedelta, or text such as "1h30m", "2mo" or "3i", not {span!r}'
            )
        total = Span(is_index=span.endswith("i"))
        for count, unit in re.findall(r"(\d+)(\D+)", span):
            total += Span(*_UNITS[unit]) * int(count)
        return -total if span.startswith("-") else total

    def __add__(self, other: Span) -> Span:
        return Span(
            self.months + other.months, self.days + other.days, self.ticks + other.ticks, self.is_index
        )

    def __mul__(self, factor: int) -> Span:
        return Span(self.months * factor, self.days * factor, self.ticks * factor, self.is_index)

    def __neg__(self) -> Span:
        return self * -1

    @property
    def is_calendar(self) -> bool:
        return self.months != 0 or self.days != 0

    @property
    def shortest_micros(self) -> int:
        return (28 * self.months + self.days) * _MICROS_PER_DAY + self.ticks

    @property
    def longest_micros(self) -> int:
        """A day on which clocks change has up to 25 hours."""
        return (31 * self.months + self.days) * _MICROS_PER_DAY * 25 // 24 + self.ticks

    def syntax(self) -> Expression:
        if self.is_index:
            return constant(self.ticks)
        return constant(f"{self.months} months {self.days} days {self.ticks} microseconds").cast(
            "INTERVAL", False
        )


def frame_between(
    start: Span, end: Span, closed: Closed, measure: Callable[[Span], Expression] = Span.syntax
) -> Frame:
    """The rows whose key lies between those distances from the current row's. `measure` signs one."""
    one_of("closed", closed, get_args(Closed))

    def bound(distance: Span) -> _engine.FrameBound:
        if distance.shortest_micros == 0:
            return "current row", None
        if distance.shortest_micros < 0:
            return "preceding", Expression.call("-", [measure(distance)])
        return "following", measure(distance)

    # SQL's frames have both ends, so an open one moves inward by a tick.
    first = start + Span(ticks=int(closed in ("right", "none")))
    last = end + Span(ticks=-int(closed in ("left", "none")))
    return Frame("range", bound(first), bound(last))
