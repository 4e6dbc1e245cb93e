"""The methods of expressions of one type: `expr.str`, `expr.dt`, `expr.list` and `expr.struct`."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from thresher._engine import Expression
from thresher.errors import InvalidInputError

if TYPE_CHECKING:
    from thresher._expr import Expr

#: The parameter of the lambdas that `list.eval` and `list.filter` make.
ELEMENT = "list element"

_UNITS = {
    "us": "microseconds",
    "ms": "milliseconds",
    "s": "seconds",
    "m": "minutes",
    "h": "hours",
    "d": "days",
    "w": "weeks",
    "mo": "months",
    "q": "quarters",
    "y": "years",
}


def _function(name: str, doc: str) -> Callable[[_Methods], Expr]:
    """A method that calls a function of SQL on the value alone."""

    def method(self: _Methods) -> Expr:
        return self._expr._call(name)

    method.__doc__ = doc
    return method


def _interval(span: str | datetime.timedelta) -> object:
    """Text such as "1h30m" in SQL's words; any other span as it is."""
    if not isinstance(span, str) or not re.fullmatch(rf"-?(\d+({'|'.join(_UNITS)}))+", span):
        return span
    sign = "-" if span.startswith("-") else ""
    return " ".join(f"{sign}{count} {_UNITS[unit]}" for count, unit in re.findall(r"(\d+)(\D+)", span))


def _bounds(offset: int, length: int | None) -> tuple[int, int]:
    """The first and the last position of a slice, as SQL counts them: from 1, or back from -1."""
    if length is not None and length < 0:
        raise InvalidInputError(f"The length of a slice cannot be negative, as {length} is")
    if length == 0:
        return 1, 0
    if offset >= 0:
        return offset + 1, -1 if length is None else offset + length
    return offset, -1 if length is None else min(offset + length - 1, -1)


class _Methods:
    def __init__(self, expr: Expr) -> None:
        self._expr = expr


class NameMethods(_Methods):
    """For an expression of several columns, these name each result after its column."""

    def prefix(self, prefix: str) -> Expr:
        """The same with text before its name."""
        return self._expr.alias(prefix + (self._expr._name or "literal"))

    def suffix(self, suffix: str) -> Expr:
        """The same with text after its name."""
        return self._expr.alias((self._expr._name or "literal") + suffix)


class StringMethods(_Methods):
    """Positions count characters, from 0. Regular expressions are RE2's."""

    len_chars = length = _function("length", "The number of characters.")
    len_bytes = _function("strlen", "The number of bytes.")
    to_lowercase = lower = _function("lower", "In lower case.")
    to_uppercase = upper = _function("upper", "In upper case.")
    reverse = _function("reverse", "Backwards.")

    def contains(self, pattern: str | Expr, *, literal: bool = False) -> Expr:
        """Whether a regular expression, or `literal` text, occurs in it."""
        is_plain = literal or (isinstance(pattern, str) and pattern.replace(" ", "").isalnum())
        return self._expr._call("contains" if is_plain else "regexp_matches", pattern)

    def starts_with(self, prefix: str | Expr) -> Expr:
        """Whether it starts with the text."""
        return self._expr._call("starts_with", prefix)

    def ends_with(self, suffix: str | Expr) -> Expr:
        """Whether it ends with the text."""
        return self._expr._call("ends_with", suffix)

    def like(self, pattern: str | Expr) -> Expr:
        """Whether all of it fits a pattern in which `%` is any text and `_` any character."""
        return self._expr._call("~~", pattern)

    def ilike(self, pattern: str | Expr) -> Expr:
        """As `like`, but whatever the case."""
        return self._expr._call("~~*", pattern)

    def slice(self, offset: int, length: int | None = None) -> Expr:
        """At most `length` characters from `offset` on, which counts from the end if it is negative."""
        first, last = _bounds(offset, length)
        if offset >= 0 and length:
            return self._expr._call("substring", first, length)
        return self._expr._call("array_slice", first, last)

    def head(self, n: int | Expr) -> Expr:
        """The first `n` characters."""
        return self._expr._call("left", n)

    def tail(self, n: int | Expr) -> Expr:
        """The last `n` characters."""
        return self._expr._call("right", n)

    def strip_chars(self, characters: str = " \t\n\r\f\v") -> Expr:
        """Without these characters at either end."""
        return self._expr._call("trim", characters)

    def strip_chars_start(self, characters: str = " \t\n\r\f\v") -> Expr:
        """Without these characters at the start."""
        return self._expr._call("ltrim", characters)

    def strip_chars_end(self, characters: str = " \t\n\r\f\v") -> Expr:
        """Without these characters at the end."""
        return self._expr._call("rtrim", characters)

    def pad_start(self, length: int, fill_char: str = " ") -> Expr:
        """Filled at the start to at least `length` characters."""
        return self._expr._call("lpad", self.len_chars().clip(length).cast("INTEGER"), fill_char)

    def pad_end(self, length: int, fill_char: str = " ") -> Expr:
        """Filled at the end to at least `length` characters."""
        return self._expr._call("rpad", self.len_chars().clip(length).cast("INTEGER"), fill_char)

    def replace(self, pattern: str, value: str, *, literal: bool = False) -> Expr:
        """With the first match replaced. Unless `literal`, `$1` in the value is the pattern's first group."""
        return self._replace(pattern, value, literal, "")

    def replace_all(self, pattern: str, value: str, *, literal: bool = False) -> Expr:
        """As `replace`, for every match."""
        return self._replace(pattern, value, literal, "g")

    def extract(self, pattern: str, group_index: int = 1) -> Expr:
        """A group of the first match, or NULL without a match. Group 0 is the whole of it."""
        return self._expr._where(
            self.contains(pattern), self._expr._call("regexp_extract", pattern, group_index)
        )

    def extract_all(self, pattern: str) -> Expr:
        """A list of the matches."""
        return self._expr._call("regexp_extract_all", pattern)

    def split(self, by: str | Expr) -> Expr:
        """A list of the parts between separators."""
        return self._expr._call("string_split", by)

    def join(self, delimiter: str = "") -> Expr:
        """An aggregate: the strings of a group in one, in the order of their rows."""
        return self._expr.implode().list.join(delimiter)

    def to_datetime(self, format: str | None = None, *, strict: bool = True) -> Expr:
        """The timestamp that it spells, in ISO 8601 or in a format such as "%d/%m/%Y %H:%M".

        Other text raises an error, or becomes NULL unless `strict`.
        """
        if format is None:
            return self._expr.cast("TIMESTAMP", strict=strict)
        return self._expr._call("strptime" if strict else "try_strptime", format)

    def to_date(self, format: str | None = None, *, strict: bool = True) -> Expr:
        """As `to_datetime`, but a date."""
        return self.to_datetime(format, strict=strict).cast("DATE")

    def _replace(self, pattern: str, value: str, literal: bool, options: str) -> Expr:
        value = value.replace("\\", "\\\\")
        if not literal:
            value = re.sub(
                r"\$(?:(\d)|\{(\d)\}|\$)", lambda m: f"\\{m[1] or m[2]}" if m.lastindex else "$", value
            )
        return self._expr._call("regexp_replace", pattern, value, options + ("l" if literal else ""))


class DateTimeMethods(_Methods):
    """A span is a `timedelta`, or text such as "1h30m", "2mo" or "3 days"."""

    year = _function("year", "The year.")
    quarter = _function("quarter", "The quarter, from 1.")
    month = _function("month", "The month, from 1.")
    week = _function("week", "The week of the ISO year, from 1.")
    day = _function("day", "The day of the month, from 1.")
    weekday = _function("isodow", "The day of the week, from 1 for Monday.")
    ordinal_day = _function("dayofyear", "The day of the year, from 1.")
    hour = _function("hour", "The hour.")
    minute = _function("minute", "The minute.")
    second = _function("second", "The whole seconds.")
    date = _function("date", "The date without the time.")
    month_end = _function("last_day", "The last date of the month.")
    total_seconds = _function("epoch", "The seconds of a span, or those since 1970.")

    def time(self) -> Expr:
        """The time without the date."""
        return self._expr.cast("TIME")

    def truncate(self, every: str | datetime.timedelta) -> Expr:
        """The start of the span that holds it. Weeks start on Monday."""
        return self._expr._apply(
            lambda value, span: Expression.call("time_bucket", [span.cast("INTERVAL", False), value]),
            _interval(every),
        )

    def offset_by(self, by: str | datetime.timedelta) -> Expr:
        """The timestamp a span later, or earlier if that is negative."""
        return self._expr._apply(
            lambda value, span: Expression.call("+", [value, span.cast("INTERVAL", False)]), _interval(by)
        )

    def strftime(self, format: str) -> Expr:
        """As text, in a format such as "%d/%m/%Y"."""
        return self._expr._call("strftime", format)


class ListMethods(_Methods):
    """Positions count from 0, or back from -1."""

    len = _function("len", "The number of items.")
    sum = _function("list_sum", "The sum of the items.")
    mean = _function("list_avg", "The mean of the items.")
    min = _function("list_min", "The least item.")
    max = _function("list_max", "The greatest item.")
    first = _function("list_first", "The first item.")
    last = _function("list_last", "The last item.")
    reverse = _function("list_reverse", "Backwards.")
    unique = _function("list_distinct", "Without NULLs and repeats, in any order.")

    def get(self, index: int | Expr) -> Expr:
        """The item at a position, or NULL if there is none."""
        is_from_start = index >= 0
        step = is_from_start if isinstance(is_from_start, bool) else is_from_start.cast(int)
        return self._expr._call("list_extract", index + step)

    def contains(self, item: object) -> Expr:
        """Whether it has the item."""
        return self._expr._call("list_contains", item)

    def slice(self, offset: int, length: int | None = None) -> Expr:
        """At most `length` items from `offset` on."""
        return self._expr._call("list_slice", *_bounds(offset, length))

    def sort(self, *, descending: bool = False) -> Expr:
        """The items in order, with NULLs last."""
        return self._expr._call("list_sort", "DESC" if descending else "ASC", "NULLS LAST")

    def concat(self, other: object) -> Expr:
        """The items of both."""
        return self._expr._call("list_concat", other)

    def join(self, separator: str) -> Expr:
        """The items as one string."""
        return self._expr._call("array_to_string", separator)

    def eval(self, expr: Expr) -> Expr:
        """The value of an expression for each item, which is `element()` in it."""
        return self._for_each("list_transform", expr)

    def filter(self, predicate: Expr) -> Expr:
        """The items, as `element()`, for which the predicate is true."""
        return self._for_each("list_filter", predicate)

    def _for_each(self, function: str, body: Expr) -> Expr:
        return self._expr._apply(
            lambda items, each: Expression.call(function, [items, each.as_lambda(ELEMENT)]), body
        )


class StructMethods(_Methods):
    """`DataFrame.unnest` turns all the fields into columns."""

    def field(self, name: str) -> Expr:
        """A field, under its own name."""
        return self._expr._call("struct_extract", name).alias(name)

    def with_fields(self, **fields: object) -> Expr:
        """The struct with these fields replaced or added."""
        return self._expr._apply(
            lambda *parts: Expression.call("struct_update", parts, ["", *fields]), *fields.values()
        )

    __getitem__ = field
