"""Ranges of integers and of times, and times that are made of their parts."""

from __future__ import annotations

import datetime as dt
from typing import Literal, get_args

from thresher._arguments import one_of
from thresher._expr import Expr, lit, row_sets
from thresher._expr.lists import for_each
from thresher._expr.times import Ambiguous, timestamp_of
from thresher._functions import call, row_index
from thresher._nodes import Node
from thresher._spans import Closed, IntoSpan, Span
from thresher._types import DataType, Int64, sql_type
from thresher.errors import InvalidInputError


def _named(result: Expr, first: Expr) -> Expr:
    return Expr(result._node, first._name)


def _exploded(lists: Expr) -> Expr:
    return Expr(row_sets.exploded(lists._node), lists._name)


def int_ranges(start: object = 0, end: object = None, step: object = 1, *, dtype: DataType = Int64) -> Expr:
    """For each row, a list of the integers from `start` up to `end`, without it. One argument is the end."""
    bounds = Expr._columns(*((0, start) if end is None else (start, end)), step)
    return _named(
        call("range", *(bound.cast(Int64) for bound in bounds)).cast(f"{sql_type(dtype)}[]"), bounds[0]
    )


def int_range(start: object = 0, end: object = None, step: int = 1, *, dtype: DataType = Int64) -> Expr:
    """As `int_ranges`, but a row for each integer. `int_range(len())` numbers the rows of a group."""
    start, end = (0, start) if end is None else (start, end)
    if (
        isinstance(start, int)
        and start == 0
        and step == 1
        and isinstance(end, Expr)
        and _counts_rows(end._node)
    ):
        return row_index("literal").cast(dtype)
    return _exploded(int_ranges(start, end, step, dtype=dtype))


def _counts_rows(node: Node) -> bool:
    return (
        node.kind == "aggregate"
        and node.value.name == "count_star"
        and not any(part.children for part in node.children)
    )


arange = int_range


def repeat(value: object, n: object, *, dtype: DataType | None = None) -> Expr:
    """A constant in `n` rows."""
    return int_range(n)._apply(lambda _, constant: constant, lit(value, dtype)).alias("literal")


def _moments(start: Expr, end: Expr, interval: IntoSpan, closed: Closed) -> Expr:
    """Each is a multiple of the interval from the start, so a short month moves no later one."""
    one_of("closed", closed, get_args(Closed))
    step = Span.of(interval)
    if step.is_index or step.shortest_micros <= 0:
        raise InvalidInputError(f"The interval must be a positive length of time, not {interval!r}")
    most = (
        (end - start).dt.total_microseconds() + (3600 * 10**6 if step.is_calendar else 0)
    ) // step.shortest_micros
    length = Expr(Node("leaf", step.syntax()), None)
    moments = for_each(
        "list_transform",
        call("range", most + 1),
        lambda count: start._call("python offset_by", length._call("*", count)),
    )
    return _named(
        for_each("list_filter", moments, lambda moment: moment.is_between(start, end, closed)), start
    )


def date_ranges(start: object, end: object, interval: IntoSpan = "1d", *, closed: Closed = "both") -> Expr:
    """For each row, a list of the dates from `start` to `end`."""
    if Span.of(interval).ticks:
        raise InvalidInputError(f"Dates are whole days apart, not {interval!r}: use datetime_range")
    first, last = (bound.cast("DATE") for bound in Expr._columns(start, end))
    return _moments(first, last, interval, closed)


def date_range(start: object, end: object, interval: IntoSpan = "1d", *, closed: Closed = "both") -> Expr:
    """As `date_ranges`, but a row for each date."""
    return _exploded(date_ranges(start, end, interval, closed=closed))


def datetime_ranges(
    start: object,
    end: object,
    interval: IntoSpan = "1d",
    *,
    closed: Closed = "both",
    time_zone: str | None = None,
) -> Expr:
    """As `date_ranges`, for timestamps. With `time_zone`, the bounds are what clocks show there."""
    bounds = [bound._call("python as_timestamp") for bound in Expr._columns(start, end)]
    first, last = (bound if time_zone is None else bound.dt.replace_time_zone(time_zone) for bound in bounds)
    return _moments(first, last, interval, closed)


def datetime_range(
    start: object,
    end: object,
    interval: IntoSpan = "1d",
    *,
    closed: Closed = "both",
    time_zone: str | None = None,
) -> Expr:
    """As `datetime_ranges`, but a row for each timestamp."""
    return _exploded(datetime_ranges(start, end, interval, closed=closed, time_zone=time_zone))


def date(year: object, month: object, day: object) -> Expr:
    """The date of these parts. A string is a column's name."""
    return call("make_date", *(part.cast(Int64) for part in Expr._columns(year, month, day))).alias("date")


def time(hour: object = 0, minute: object = 0, second: object = 0, microsecond: object = 0) -> Expr:
    """The time of day of these parts."""
    return datetime(1970, 1, 1, hour, minute, second, microsecond).dt.time().alias("time")


def datetime(
    year: object,
    month: object,
    day: object,
    hour: object = 0,
    minute: object = 0,
    second: object = 0,
    microsecond: object = 0,
    *,
    time_zone: str | None = None,
    ambiguous: Ambiguous = "raise",
) -> Expr:
    """The timestamp of these parts, which with `time_zone` are what clocks show there."""
    local = timestamp_of(Expr._columns(year, month, day, hour, minute, second, microsecond))
    return local.dt.replace_time_zone(time_zone, ambiguous=ambiguous).alias("datetime")


def duration(
    *,
    weeks: object = None,
    days: object = None,
    hours: object = None,
    minutes: object = None,
    seconds: object = None,
    milliseconds: object = None,
    microseconds: object = None,
) -> Expr:
    """The time that passes in so many of each unit. A string is a column's name."""
    counts = {
        "weeks": weeks,
        "days": days,
        "hours": hours,
        "minutes": minutes,
        "seconds": seconds,
        "milliseconds": milliseconds,
        "microseconds": microseconds,
    }
    total = lit(dt.timedelta())
    for unit, count in counts.items():
        if count is not None:
            total += lit(dt.timedelta(**{unit: 1})) * Expr._column(count)
    return total.alias("duration")


def from_epoch(column: object, time_unit: Literal["ns", "us", "ms", "s", "d"] = "s") -> Expr:
    """The timestamp, or for days the date, so many units after the start of 1970."""
    count = Expr._column(column)
    match one_of("time_unit", time_unit, ["ns", "us", "ms", "s", "d"]):
        case "d":
            return count.cast("INTEGER")._call_reflected("+", dt.date(1970, 1, 1))
        case "ns":
            return count.cast(Int64)._call("make_timestamp_ns")
        case unit:
            return (
                (count._call("+", lit(0).cast(Int64)) * {"s": 10**6, "ms": 1000, "us": 1}[unit])
                .cast(Int64)
                ._call("make_timestamp")
            )
