"""Compares the rows of two engines."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

Row = Sequence[Any]
#: Sums of doubles depend on their order.
RELATIVE_TOLERANCE = 1e-9


def same_value(left: Any, right: Any) -> bool:
    if isinstance(left, float) and isinstance(right, Decimal):
        # Some peers cut a quotient to a decimal, where DuckDB gives a double.
        return math.isclose(left, right, abs_tol=10 ** int(right.as_tuple().exponent))
    if left is not None and right is not None and (isinstance(left, float) or isinstance(right, float)):
        return math.isclose(left, right, rel_tol=RELATIVE_TOLERANCE)
    return bool(left == right)


def first_difference(expected: Sequence[Row], actual: Sequence[Row]) -> str | None:
    for wanted, found in zip(expected, actual, strict=True):
        if len(wanted) != len(found) or not all(map(same_value, wanted, found)):
            return f"expected {wanted}, found {found}"
    return None


def order_columns(sql: str, columns: list[str]) -> list[int]:
    """The result columns that the query's last ORDER BY names."""
    _, *clauses = re.split(r"\border\s+by\b", sql, flags=re.IGNORECASE)
    words = set(re.findall(r"\w+", clauses[-1])) if clauses else set()
    return [index for index, name in enumerate(columns) if name in words]


def difference(sql: str, columns: list[str], expected: Sequence[Row], actual: Sequence[Row]) -> str | None:
    """How the answers to `sql` differ, if they do. Rows that its ORDER BY ties may come in any order."""
    if len(expected) != len(actual):
        return f"expected {len(expected)} rows, found {len(actual)}"
    if not first_difference(expected, actual):
        return None

    def canonical(rows: Sequence[Row]) -> list[Row]:
        return sorted(rows, key=lambda row: [(value is None, value) for value in row])

    ordered_by = order_columns(sql, columns)

    def order_keys(rows: Sequence[Row]) -> list[Row]:
        return [[row[index] for index in ordered_by] for row in rows]

    return first_difference(canonical(expected), canonical(actual)) or first_difference(
        order_keys(expected), order_keys(actual)
    )
