"""The ways to start an expression, besides `col` and `lit`."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from typing import Literal

from thresher import _engine, _nodes
from thresher._arguments import Names, flattened, in_range, one_of
from thresher._engine import Expression
from thresher._expr import Expr, IntoColumns, col, into_columns, lit, operation, row_sets, sql_operand
from thresher._expr.aggregates import Interpolation
from thresher._expr.operand import NAME_PLACEHOLDER
from thresher._expr.structs import UPDATED_STRUCT
from thresher._nodes import Aggregate, Columns, Node, Variadic, aggregate_node, constant
from thresher.errors import NotSupportedError

_ORDERED_AGGREGATES = {
    "array_agg", "first", "group_concat", "json_group_array", "json_group_object",
    "last", "list", "listagg", "string_agg",
}  # fmt: skip


def all(*names: Names) -> Expr:
    """Every column; in `agg`, every one but the keys. With names, it is short for `col(*names).all()`."""
    return col(*names).all() if names else col("*")


def any(*names: Names) -> Expr:
    """Short for `col(*names).any()`."""
    return col(*names).any()


def nth(*indices: int | Sequence[int]) -> Expr:
    """The columns at these positions, from 0 or back from -1."""

    def pick(columns: Columns) -> list[str]:
        names = list(columns)
        return [
            names[in_range("position", index, -builtins.len(names), builtins.len(names) - 1)]
            for index in flattened(*indices)
        ]

    return Expr(Node("selector", pick), NAME_PLACEHOLDER)


def first(*names: Names) -> Expr:
    """The first column. With names, it is short for `col(*names).first()`."""
    return col(*names).first() if names else nth(0)


def last(*names: Names) -> Expr:
    """The last column. With names, it is short for `col(*names).last()`."""
    return col(*names).last() if names else nth(-1)


def row_index(name: str = "index") -> Expr:
    """The number of each row, from 0."""
    return lit(0)._position().alias(name)


def exclude(*names: object) -> Expr:
    """Every column but these."""
    return all().exclude(*names)


def len() -> Expr:
    """The number of rows, as a column named "len"."""
    return Expr(aggregate_node(Aggregate("count_star"), []), "len")


def sum(*names: Names) -> Expr:
    """Short for `col(*names).sum()`."""
    return col(*names).sum()


def mean(*names: Names) -> Expr:
    """Short for `col(*names).mean()`."""
    return col(*names).mean()


def min(*names: Names) -> Expr:
    """Short for `col(*names).min()`."""
    return col(*names).min()


def max(*names: Names) -> Expr:
    """Short for `col(*names).max()`."""
    return col(*names).max()


def median(*names: Names) -> Expr:
    """Short for `col(*names).median()`."""
    return col(*names).median()


def count(*names: Names) -> Expr:
    """Short for `col(*names).count()`."""
    return col(*names).count()


def n_unique(*names: Names) -> Expr:
    """Short for `col(*names).n_unique()`."""
    return col(*names).n_unique()


def approx_n_unique(*names: Names) -> Expr:
    """Short for `col(*names).approx_n_unique()`."""
    return col(*names).approx_n_unique()


def implode(*names: Names) -> Expr:
    """Short for `col(*names).implode()`."""
    return col(*names).implode()


def cum_sum(*names: Names) -> Expr:
    """Short for `col(*names).cum_sum()`."""
    return col(*names).cum_sum()


def cum_count(*names: Names) -> Expr:
    """Short for `col(*names).cum_count()`."""
    return col(*names).cum_count()


def std(column: str, ddof: int = 1) -> Expr:
    """Short for `col(column).std(ddof)`."""
    return col(column).std(ddof)


def var(column: str, ddof: int = 1) -> Expr:
    """Short for `col(column).var(ddof)`."""
    return col(column).var(ddof)


def quantile(column: str, quantile: float, interpolation: Interpolation = "linear") -> Expr:
    """Short for `col(column).quantile(quantile, interpolation)`."""
    return col(column).quantile(quantile, interpolation)


def head(column: str, n: int = 10) -> Expr:
    """Short for `col(column).head(n)`."""
    return col(column).head(n)


def tail(column: str, n: int = 10) -> Expr:
    """Short for `col(column).tail(n)`."""
    return col(column).tail(n)


def corr(a: IntoColumns, b: IntoColumns, *, method: Literal["pearson", "spearman"] = "pearson") -> Expr:
    """The correlation of two columns, or of their ranks, over the rows in which both have values."""
    left, right = into_columns(a, b)
    if one_of("method", method, ["pearson", "spearman"]) == "spearman":
        left, right = (
            each._if_else(left.is_not_null() & right.is_not_null(), each).rank() for each in (left, right)
        )
    return left._aggregate(Aggregate("corr"), right)


def cov(a: IntoColumns, b: IntoColumns, *, ddof: Literal[0, 1] = 1) -> Expr:
    """The covariance of two columns: a sample's, or with a `ddof` of 0 the population's."""
    left, right = into_columns(a, b)
    return left._aggregate(Aggregate("covar_samp" if in_range("ddof", ddof, 0, 1) else "covar_pop"), right)


def arctan2(y: IntoColumns, x: IntoColumns) -> Expr:
    """The angle of the point."""
    return call("atan2", *into_columns(y, x))


def arg_where(condition: Expr) -> Expr:
    """Short for `condition.arg_true()`."""
    return condition.arg_true()


def arg_sort_by(
    *keys: IntoColumns, descending: bool | Sequence[bool] = False, nulls_last: bool | Sequence[bool] = True
) -> Expr:
    """The positions of the rows, from 0, in the order of the keys."""
    columns = into_columns(*keys)
    return columns[0]._position().sort_by(columns, descending=descending, nulls_last=nulls_last)


def field(name: str) -> Expr:
    """A field of the struct, in `struct.with_fields`."""
    return Expr(UPDATED_STRUCT, None).struct.field(name)


def element() -> Expr:
    """Each item of the list, in `list.eval` and `list.filter`."""
    return Expr(row_sets.ELEMENT, None)


def call(function: str, /, *arguments: object, **named: object) -> Expr:
    """Any scalar, aggregate or window function of SQL by its name, or a macro: `call("md5", col("name"))`.

    A string among the arguments is a constant. Keyword arguments are those that SQL writes `name := value`.
    """
    names = [""] * builtins.len(arguments) + list(named)
    operands = map(sql_operand, [*arguments, *named.values()])
    result = operation(lambda *parts: Expression.call(function, parts, names), *operands)
    kind = _engine.function_kind(function)
    node = result._node
    if kind != "scalar" and not named:
        is_window = kind == "window"
        needs_order = is_window or function.lower() in _ORDERED_AGGREGATES
        aggregate = Aggregate(function, needs_order=needs_order, has_peers=True, is_positional=is_window)
        applied, rows = row_sets.split(node)
        node = (
            rows.holding(rows.window(aggregate, applied.children))
            if is_window
            else rows.aggregate(aggregate, applied.children)
        )
    return Expr(node, result._name or function)


def sql_expr(sql: str) -> Expr:
    """One expression in SQL, with or without `AS name`."""
    syntax, name = Expression.parse(sql)
    return Expr(Node("sql", syntax), name)


def coalesce(*columns: IntoColumns) -> Expr:
    """The first value that is not NULL. A string is a column's name."""
    return variadic(lambda _, parts: Expression.call("python coalesce", parts), into_columns(*columns))


def concat_str(*columns: IntoColumns, separator: str = "", ignore_nulls: bool = False) -> Expr:
    """The values as one string, or NULL if one is, unless `ignore_nulls`. A string is a column's name."""

    def join(_: Sequence[str], parts: Sequence[Expression]) -> Expression:
        if ignore_nulls:
            return Expression.call("concat_ws", [constant(separator), *parts])
        separated = [each for part in parts for each in (constant(separator), part.cast("VARCHAR", False))]
        return Expression.call("||", [constant(""), *separated[1:]])

    return variadic(join, into_columns(*columns))


def struct(*columns: IntoColumns, **named: object) -> Expr:
    """A struct with a field for each column."""
    for option in named.keys() & {"schema", "eager"}:
        raise NotSupportedError(
            f"Not supported: the option {option} of struct. For a field of that name, use alias({option!r})"
        )
    return variadic(
        lambda names, parts: Expression.call("python struct_pack", parts, names),
        into_columns(*columns, **named),
    )


def variadic(make: Callable[[Sequence[str], Sequence[Expression]], Expression], columns: list[Expr]) -> Expr:
    """A function of any number of columns, of which a selector gives several."""
    return Expr._combine(
        "variadic", Variadic(make, [column._name or "literal" for column in columns]), *columns
    )


def all_of(conditions: tuple[Expr | str, ...], equalities: dict[str, object]) -> Expr:
    """The conjunction of the conditions and the equalities. A string is a condition in SQL."""
    terms = [sql_expr(term) if isinstance(term, str) else lit(term) for term in conditions]
    terms += [col(name) == value for name, value in equalities.items()]
    if not terms:
        raise TypeError("A condition is missing")
    if builtins.len(terms) == 1 and terms[0]._node.kind == "rows":
        return terms[0]
    return Expr(_nodes.all_of([row_sets.aligned(term._node) for term in terms]), terms[0]._name)


def when(*conditions: Expr | str, **equalities: object) -> When:
    """Starts a conditional: `when(condition).then(value).when(...).then(...).otherwise(value)`."""
    return When([all_of(conditions, equalities)])


class When:
    """A conditional whose last condition still needs its `then`."""

    def __init__(self, parts: list[Expr]) -> None:
        self._parts = parts

    def then(self, value: object) -> Then:
        """The value of the rows that meet the condition and no earlier one. A string is a constant."""
        return Then([*self._parts, lit(value)])


class Then(Expr):
    """A conditional that is NULL for the rows that meet no condition."""

    def __init__(self, parts: list[Expr]) -> None:
        self._parts = parts
        whole = self.otherwise(None)
        super().__init__(whole._node, whole._name)

    def when(self, *conditions: Expr | str, **equalities: object) -> When:
        """A further condition."""
        return When([*self._parts, all_of(conditions, equalities)])

    def otherwise(self, value: object) -> Expr:
        """The value of the rows that meet no condition. A string is a constant."""
        return self._parts[1]._cases(*self._parts, value)
