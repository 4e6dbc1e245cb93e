"""Expressions and relations that know both their SQL and, by plain nested loops, their meaning.

A row is a dict from column names, which are unique in a query, to values. It includes the columns of the
queries around it. Booleans are True, False and None.
"""

import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
AGGREGATES = {"sum": sum, "min": min, "max": max}


@dataclass
class Expr:
    sql: str
    value: Callable


@dataclass
class Relation:
    """A FROM item or a query."""

    sql: str
    columns: dict  # The kind of each: "key", "int" or "text".
    rows: Callable  # From the outer row.


def column(name):
    return Expr(name, lambda row: row[name])


def constant(sql, value):
    return Expr(sql, lambda row: value)


def apply(template, function, *operands):
    sql = template.format(*(operand.sql for operand in operands))
    return Expr(f"({sql})", lambda row: function(*(operand.value(row) for operand in operands)))


def strict(function):
    return lambda *values: None if None in values else function(*values)


def any_of(truths):
    truths = list(truths)
    return True if True in truths else None if None in truths else False


def all_of(truths):
    truths = list(truths)
    return False if False in truths else None if None in truths else True


def compare(symbol, left, right):
    null_safe = {"IS NOT DISTINCT FROM": operator.eq, "IS DISTINCT FROM": operator.ne}
    return apply(f"{{}} {symbol} {{}}", null_safe.get(symbol) or strict(COMPARISONS[symbol]), left, right)


def conjunction(*terms):
    return apply(" AND ".join(["{}"] * len(terms)), lambda *truths: all_of(truths), *terms)


def disjunction(*terms):
    return apply(" OR ".join(["{}"] * len(terms)), lambda *truths: any_of(truths), *terms)


def negation(term):
    return apply("NOT {}", strict(operator.not_), term)


def coalesce(first, second):
    return apply("coalesce({}, {})", lambda a, b: b if a is None else a, first, second)


def exists(query):
    return Expr(f"EXISTS ({query.sql})", lambda row: bool(query.rows(row)))


def scalar(query):
    """Of a query with one column and at most one row."""
    (name,) = query.columns
    return Expr(f"({query.sql})", lambda row: next((inner[name] for inner in query.rows(row)), None))


def quantified(operands, symbol, quantifier, query):
    def value(row):
        tested = [operand.value(row) for operand in operands]
        test = strict(COMPARISONS[symbol])
        truths = (all_of(map(test, tested, map(inner.get, query.columns))) for inner in query.rows(row))
        return any_of(truths) if quantifier == "ANY" else all_of(truths)

    phrase = "IN" if (symbol, quantifier) == ("=", "ANY") else f"{symbol} {quantifier}"
    return Expr(f"(({', '.join(operand.sql for operand in operands)}) {phrase} ({query.sql}))", value)


def scan(table, alias, columns, tuples):
    rows = [dict(zip(columns, values, strict=True)) for values in tuples]
    sql = f"{table} {alias}({', '.join(columns)})"
    return Relation(sql, columns, lambda outer: [outer | row for row in rows])


def series(alias, name, start, stop):
    def rows(outer):
        bounds = start.value(outer), stop.value(outer)
        return [] if None in bounds else [outer | {name: number} for number in range(*bounds)]

    return Relation(f"range({start.sql}::BIGINT, {stop.sql}::BIGINT) {alias}({name})", {name: "int"}, rows)


def derived(query, alias, lateral=False):
    return Relation(f"{'LATERAL ' if lateral else ''}({query.sql}) {alias}", query.columns, query.rows)


def join(kind, left, right, condition, lateral=False, nearest=None):
    """`nearest` picks the one match of an ASOF join."""

    def rows(outer):
        result, matched = [], set()
        right_rows = [] if lateral else right.rows(outer)
        for row in left.rows(outer):
            pairs = [row | other for other in (right.rows(row) if lateral else right_rows)]
            hits = [i for i, pair in enumerate(pairs) if condition is None or condition.value(pair)]
            matched.update(hits)
            if kind in ("SEMI", "ANTI"):
                result += [row] if bool(hits) == (kind == "SEMI") else []
            elif hits:
                result += [nearest(pairs[i] for i in hits)] if nearest else [pairs[i] for i in hits]
            elif kind in ("LEFT", "FULL"):
                result.append(row | dict.fromkeys(right.columns))
        if kind in ("RIGHT", "FULL"):
            result += [
                dict.fromkeys(left.columns) | row for i, row in enumerate(right_rows) if i not in matched
            ]
        return result

    on = f" ON {condition.sql}" if condition else ""
    columns = left.columns if kind in ("SEMI", "ANTI") else left.columns | right.columns
    return Relation(f"({left.sql} {'ASOF ' if nearest else ''}{kind} JOIN {right.sql}{on})", columns, rows)


def where(source, condition):
    return Relation(
        f"{source.sql} WHERE {condition.sql}",
        source.columns,
        lambda outer: [row for row in source.rows(outer) if condition.value(row)],
    )


def select_list(items):
    return ", ".join(f"{expr.sql} AS {name}" for name, (_, expr) in items.items())


def kinds_of(items):
    return {name: kind for name, (kind, _) in items.items()}


def select(items, source):
    """`items` maps each new name to a kind and an expression."""
    return Relation(
        f"SELECT {select_list(items)} FROM {source.sql}",
        kinds_of(items),
        lambda outer: [
            outer | {name: expr.value(row) for name, (_, expr) in items.items()} for row in source.rows(outer)
        ],
    )


def aggregate(function, operand, distinct=False):
    """An expression over the list of a group's rows."""

    def value(rows):
        values = [value for row in rows if (value := operand.value(row)) is not None]
        values = set(values) if distinct else values
        return len(values) if function == "count" else AGGREGATES[function](values) if values else None

    return Expr(f"{function}({'DISTINCT ' if distinct else ''}{operand.sql})", value)


COUNT_STAR = Expr("count(*)", len)


def group(keys, aggregates, source, having=None):
    def rows(outer):
        groups = {} if keys else {(): []}
        for row in source.rows(outer):
            groups.setdefault(tuple(expr.value(row) for _, expr in keys.values()), []).append(row)
        return [
            outer
            | dict(zip(keys, values, strict=True))
            | {name: expr.value(members) for name, (_, expr) in aggregates.items()}
            for values, members in groups.items()
            if having is None or having.value(members)
        ]

    sql = f"SELECT {select_list(keys | aggregates)} FROM {source.sql}"
    sql += f" GROUP BY {', '.join(str(i + 1) for i in range(len(keys)))}" if keys else ""
    return Relation(sql + (f" HAVING {having.sql}" if having else ""), kinds_of(keys | aggregates), rows)


def tuples_of(query, outer):
    return [tuple(row[name] for name in query.columns) for row in query.rows(outer)]


def reshape(sql, query, tuples):
    """A query with the columns of `query`, whose rows `tuples` computes."""
    return Relation(
        sql,
        query.columns,
        lambda outer: [outer | dict(zip(query.columns, values, strict=True)) for values in tuples(outer)],
    )


def distinct(query):
    sql = query.sql.replace("SELECT", "SELECT DISTINCT", 1)
    return reshape(sql, query, lambda outer: set(tuples_of(query, outer)))


def top(query, limit, offset, descending):
    def tuples(outer):
        def order(values):
            return [((value is None) != descending, value) for value in values]

        return sorted(tuples_of(query, outer), key=order, reverse=descending)[offset : offset + limit]

    direction = "DESC" if descending else "ASC"
    return reshape(f"{query.sql} ORDER BY ALL {direction} LIMIT {limit} OFFSET {offset}", query, tuples)


def combine(operation, first, second):
    function = {
        "UNION ALL": operator.add,
        "UNION": lambda a, b: set(a) | set(b),
        "INTERSECT ALL": lambda a, b: (Counter(a) & Counter(b)).elements(),
        "EXCEPT ALL": lambda a, b: (Counter(a) - Counter(b)).elements(),
        "INTERSECT": lambda a, b: set(a) & set(b),
        "EXCEPT": lambda a, b: set(a) - set(b),
    }[operation]
    return reshape(
        f"({first.sql}) {operation} ({second.sql})",
        first,
        lambda outer: function(tuples_of(first, outer), tuples_of(second, outer)),
    )
