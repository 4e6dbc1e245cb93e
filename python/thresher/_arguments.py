"""Validates the arguments of public calls, and converts them to the forms that SQL takes."""

import datetime
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from thresher import _engine
from thresher.errors import BinderError, InvalidInputError

Names = str | Sequence[str]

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


def in_range(name: str, value: int, low: int, high: int = 2**63 - 1) -> int:
    number = operator.index(value)
    if not low <= number <= high:
        raise InvalidInputError(f"The {name} must be {low} to {high}, not {number}")
    return number


def one_of(name: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InvalidInputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def flattened(*items: object) -> list[Any]:
    """The items as one list: lists, tuples and iterators are flattened by one level, and None is dropped."""
    groups = (
        item if isinstance(item, list | tuple | Iterator) else [item] for item in items if item is not None
    )
    return [each for group in groups for each in group]


def quoted(text: str, mark: str = '"') -> str:
    """A name for SQL, or with an apostrophe as the mark, a string."""
    return mark + text.replace(mark, 2 * mark) + mark


def fold_case(name: str) -> bytes:
    """The form in which the engine compares names, which ignores the case of ASCII letters only."""
    return name.encode().lower()


def columns_except(columns: Sequence[str], names: Iterable[str]) -> list[str]:
    """The columns that are not in `names`. Raises `BinderError` if a name is not a column."""
    known = {fold_case(name) for name in columns}
    unwanted = {fold_case(name): name for name in names}
    for key, name in unwanted.items():
        if key not in known:
            raise BinderError(
                _engine.printable(f'There is no column named "{name}"{_engine.suggestion(name, columns)}')
            )
    return [name for name in columns if fold_case(name) not in unwanted]


def sql_interval(span: str | datetime.timedelta) -> object:
    """Converts a `timedelta`, or text such as "1h30m", to the text of an INTERVAL. Others pass through."""
    if isinstance(span, datetime.timedelta):
        return f"{span.days} days {span.seconds} seconds {span.microseconds} microseconds"
    if not isinstance(span, str) or not re.fullmatch(rf"-?(\d+({'|'.join(_UNITS)}))+", span):
        return span
    sign = "-" if span.startswith("-") else ""
    return " ".join(f"{sign}{count} {_UNITS[unit]}" for count, unit in re.findall(r"(\d+)(\D+)", span))


def slice_bounds(offset: int, length: int | None) -> tuple[int, int]:
    """The first and the last position of a slice, as SQL counts them: from 1, or back from -1."""
    if length is not None and length < 0:
        raise InvalidInputError(f"The length of a slice cannot be negative, as {length} is")
    if length == 0:
        return 1, 0
    if offset >= 0:
        return offset + 1, -1 if length is None else offset + length
    return offset, -1 if length is None else min(offset + length - 1, -1)
