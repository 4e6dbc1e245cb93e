"""Checks of the arguments that several calls take."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from thresher import _engine
from thresher.errors import BinderError, InvalidInputError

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


def without(columns: Sequence[str], names: Iterable[str]) -> list[str]:
    """The other columns. Raises if a name is not among them."""
    known = {fold_case(name) for name in columns}
    unwanted = {fold_case(name): name for name in names}
    for key, name in unwanted.items():
        if key not in known:
            raise BinderError(
                _engine.printable(f'There is no column named "{name}"{_engine.suggestion(name, columns)}')
            )
    return [name for name in columns if fold_case(name) not in unwanted]
