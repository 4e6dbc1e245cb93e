"""Checks of the arguments that several calls take."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any

from thresher.errors import InvalidInputError

Names = str | Sequence[str]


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
    """The items, with those of lists, tuples and generators in their places, and without None."""
    groups = (
        item if isinstance(item, list | tuple | Iterator) else [item] for item in items if item is not None
    )
    return [each for group in groups for each in group]


def fold_case(name: str) -> bytes:
    """The form in which the engine compares names, which ignores the case of ASCII letters only."""
    return name.encode().lower()
