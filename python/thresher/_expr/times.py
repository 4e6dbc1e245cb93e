"""The methods of `expr.dt`."""

from __future__ import annotations

import datetime
import re
from typing import Literal, TypeAlias, get_args

from thresher._arguments import one_of, sql_interval
from thresher._engine import Expression
from thresher._expr.namespace import E, Namespace
from thresher._spans import Span
from thresher._types import TimeUnit

#: Which instant a time means that clocks show twice.
Ambiguous: TypeAlias = Literal["raise", "earliest", "latest", "null"]


class DateTimeMethods(Namespace[E]):
    """They work in the column's own time zone, or in the setting `TimeZone` if its type names none.

    A span is a `timedelta`, or text such as "1h30m", "2mo" or "3 days".
    """

    _owner = "Expr.dt"

    def millennium(self) -> E:
        """The millennium, which is 3 from 2001 on."""
        return self._expr._call("python local_time")._call("millennium")

    def century(self) -> E:
        """The century, which is 21 from 2001 on."""
        return self._expr._call("python local_time")._call("century")

    def year(self) -> E:
        """The year."""
        return self._expr._call("python local_time")._call("year")

    def iso_year(self) -> E:
        """The year that its ISO week belongs to."""
        return self._expr._call("python local_time")._call("isoyear")

    def quarter(self) -> E:
        """The quarter, from 1."""
        return self._expr._call("python local_time")._call("quarter")

    def month(self) -> E:
        """The month, from 1."""
        return self._expr._call("python local_time")._call("month")

    def week(self) -> E:
        """The week of the ISO year, from 1."""
        return self._expr._call("python local_time")._call("week")

    def day(self) -> E:
        """The day of the month, from 1."""
        return self._expr._call("python local_time")._call("day")

    def weekday(self) -> E:
        """The day of the week, from 1 for Monday."""
        return self._expr._call("python local_time")._call("isodow")

    def ordinal_day(self) -> E:
        """The day of the year, from 1."""
        return self._expr._call("python local_time")._call("dayofyear")

    def days_in_month(self) -> E:
        """The number of days in its month."""
        return self._expr._call("python local_time")._call("days_in_month")

    def hour(self) -> E:
        """The hour."""
        return self._expr._call("python local_time")._call("hour")

    def minute(self) -> E:
        """The minute."""
        return self._expr._call("python local_time")._call("minute")

    def date(self) -> E:
        """The date without the time."""
        return self._expr._call("python local_time")._call("date")

    def time(self) -> E:
        """The time without the date."""
        return self._expr._call("python time")

    def second(self, *, fractional: bool = False) -> E:
        """The whole seconds, or with their fraction."""
        whole = self._expr._call("python local_time")._call("second")
        return whole + self.nanosecond() / 1e9 if fractional else whole

    def millisecond(self) -> E:
        """The milliseconds since the last whole second."""
        return self.nanosecond() // 1_000_000

    def microsecond(self) -> E:
        """The microseconds since the last whole second."""
        return self.nanosecond() // 1000

    def nanosecond(self) -> E:
        """The nanoseconds since the last whole second."""
        return self._expr._call("python local_time")._call("nanosecond") % 1_000_000_000

    def is_leap_year(self) -> E:
        """Whether its year has 366 days."""
        year = self.year()
        return (year % 4).eq(0) & ((year % 100).ne(0) | (year % 400).eq(0))

    def epoch(self, time_unit: Literal["ns", "us", "ms", "s", "d"] = "us") -> E:
        """The whole units since the start of 1970 in UTC."""
        micros = {"us": 1, "ms": 1000, "s": 10**6, "d": 86_400 * 10**6}
        if one_of("time_unit", time_unit, ["ns", *micros]) == "ns":
            return self._expr._call("epoch_ns")
        return (
            self._expr._call("python truncate", _interval(self._expr, "1us"), False)._call("epoch_us")
            // micros[time_unit]
        )

    def timestamp(self, time_unit: TimeUnit = "us") -> E:
        """As `epoch`."""
        return self.epoch(time_unit)

    def total_days(self, *, fractional: bool = False) -> E:
        """The whole days of a span, or with their fraction; of a timestamp, those since 1970 with it."""
        return self._total(86_400, 1, fractional)

    def total_hours(self, *, fractional: bool = False) -> E:
        """As `total_days`, but the hours."""
        return self._total(3600, 1, fractional)

    def total_minutes(self, *, fractional: bool = False) -> E:
        """As `total_days`, but the minutes."""
        return self._total(60, 1, fractional)

    def total_seconds(self, *, fractional: bool = False) -> E:
        """As `total_days`, but the seconds."""
        return self._total(1, 1, fractional)

    def total_milliseconds(self, *, fractional: bool = False) -> E:
        """As `total_days`, but the milliseconds."""
        return self._total(1, 1000, fractional)

    def total_microseconds(self, *, fractional: bool = False) -> E:
        """As `total_days`, but the microseconds."""
        return self._total(1, 10**6, fractional)

    def total_nanoseconds(self, *, fractional: bool = False) -> E:
        """As `total_days`, but the nanoseconds."""
        return self._total(1, 10**9, fractional)

    def _total(self, seconds: int, per_second: int, fractional: bool) -> E:
        if fractional:
            return self._expr / datetime.timedelta(seconds=seconds) * per_second
        return self._expr._call("python whole_units", seconds, per_second)

    def month_start(self) -> E:
        """The same time on the first day of the month."""
        return self._expr._call("python offset_by", (1 - self.day()).cast("INTEGER")._call("to_days"))

    def month_end(self) -> E:
        """The same time on the last day of the month."""
        return self._expr._call("python month_end")

    def truncate(self, every: str | datetime.timedelta) -> E:
        """The start of the span that holds it. Spans count from 1970, and weeks from its first Monday."""
        counts_weeks = isinstance(every, str) and re.fullmatch(r"\d+ ?w(eeks?)?", every.lower()) is not None
        return self._expr._call("python truncate", _interval(self._expr, every), counts_weeks)

    def round(self, every: str | datetime.timedelta) -> E:
        """The nearer end of the span that holds it, or the later one from its middle on."""
        half = datetime.timedelta(microseconds=Span.of(every).shortest_micros // 2)
        return DateTimeMethods(self._expr + half).truncate(every)

    def offset_by(self, by: str | datetime.timedelta) -> E:
        """A span later, or earlier if that is negative. Months, weeks and days keep the time on the clock."""
        return self._expr._call("python offset_by", _interval(self._expr, by))

    def replace(
        self,
        *,
        year: object = None,
        month: object = None,
        day: object = None,
        hour: object = None,
        minute: object = None,
        second: object = None,
        microsecond: object = None,
    ) -> E:
        """With other values for these parts."""
        clock = DateTimeMethods(self._expr._call("python local_time").cast("TIMESTAMP"))
        given = year, month, day, hour, minute, second, microsecond
        own = (
            self.year(),
            self.month(),
            self.day(),
            clock.hour(),
            clock.minute(),
            clock.second(),
            clock.microsecond(),
        )
        parts = [
            old if new is None else old._column(new)._or(old) for old, new in zip(own, given, strict=True)
        ]
        return self._expr._call("python at_local_time", timestamp_of(parts))

    def combine(self, time: object) -> E:
        """Its date at a time of day."""
        local = self.date()._call("+", self._expr._column(time).cast("TIME"))
        moment = self._expr._by_type(lambda value, kind: value.cast("TIMESTAMP") if kind == "DATE" else value)
        return moment._call("python at_local_time", local)

    def convert_time_zone(self, time_zone: str) -> E:
        """The same instant in another zone. A time without a zone is one in UTC."""
        return self._expr._call("python convert_zone", time_zone)

    def replace_time_zone(
        self,
        time_zone: str | None,
        *,
        ambiguous: Ambiguous = "raise",
        non_existent: Literal["raise", "null"] = "raise",
    ) -> E:
        """The instant at which clocks in another zone show the same, or with None that local time."""
        local = self._expr._call("python local_time")
        if time_zone is None:
            return local
        one_of("ambiguous", ambiguous, get_args(Ambiguous))
        return local._call(
            "python in_zone", time_zone, ambiguous, one_of("non_existent", non_existent, ["raise", "null"])
        )

    def strftime(self, format: str) -> E:
        """As text, in a format such as "%d/%m/%Y"."""
        return self._expr._call("python strftime", format)

    def to_string(self, format: str | None = None) -> E:
        """As `strftime`, by default in ISO 8601."""
        if format not in (None, "iso"):
            return self.strftime(format or "")

        def in_iso(value: E, kind: str) -> E:
            clock = "%T%.9f" if "_NS" in kind else "%T%.6f"
            return DateTimeMethods(value).strftime(
                "%F" if kind == "DATE" else f"%F {clock}{'%:z' if 'Z' in kind else ''}"
            )

        return self._expr._by_type(in_iso)


def _interval(beside: E, span: str | datetime.timedelta) -> E:
    return beside._operand(sql_interval(span))._apply(lambda text: text.cast("INTERVAL", False))


def timestamp_of(parts: list[E]) -> E:
    """Of a year, a month, a day, an hour, a minute, a second and a microsecond."""

    def make(*syntax: Expression) -> Expression:
        *whole, micros = (part.cast("BIGINT", False) for part in syntax)
        return Expression.call(
            "+", [Expression.call("make_timestamp", whole), Expression.call("to_microseconds", [micros])]
        )

    return parts[0]._apply(make, *parts[1:])
