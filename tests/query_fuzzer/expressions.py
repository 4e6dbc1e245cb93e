"""Random scalar expressions. In a template, `<kind>` is any expression of that kind, and `<T>` one of a kind
that is the same throughout.

Each has exactly one right answer. So none tells 0.0 from -0.0, either of which may stand for a group of both.
"""

import re
from dataclasses import dataclass, field, replace

from .tables import KINDS, TYPES, WORDS, literal

TEMPLATES = {
    "int": [
        *(
            "(<int> + <int>)",
            "(<int> - <int>)",
            "(<int> * <int>)",
            "(<int> // 2)",
            "(<int> % 3)",
            "(- <int>)",
        ),
        *(
            "(<int> // nullif(<int>, 0))",
            "(<int> % nullif(<int>, 0))",
            "(<int> & 6)",
            "abs(<int>)",
            "sign(<int>)",
        ),
        *(
            "length(<text>)",
            "strpos(<text>, <text>)",
            "year(<date>)",
            "month(<timestamp>)",
            "dayofweek(<date>)",
        ),
        *("(<date> - <date>)", "date_diff('month', <date>, <date>)", "len(<list>)", "(<list>)[<index>]"),
        *("CAST(<bool> AS INTEGER)", "TRY_CAST(<text> AS INTEGER)", "TRY_CAST(<decimal> AS SMALLINT)"),
        *("TRY_CAST(<double> AS BIGINT)", "TRY_CAST(<int> AS TINYINT)", "list_position(<list>, <index>)"),
    ],
    "decimal": [
        *("(<decimal> + <decimal>)", "(<decimal> - <index>)", "(<decimal> * 1.5)", "abs(<decimal>)"),
        *("round(<decimal>, 1)", "floor(<decimal>)", "ceil(<decimal>)", "TRY_CAST(<int> AS DECIMAL(12, 1))"),
    ],
    "double": [
        *(
            "(<double> + <double>)",
            "(<double> * <index>)",
            "(<double> - <index>)",
            "(<int> / 4)",
            "abs(<double>)",
        ),
        *("floor(<double>)", "round(<double>)", "CAST(<index> AS DOUBLE)", "sqrt(abs(<double>))"),
    ],
    "text": [
        *("(<text> || <text>)", "concat(<text>, <int>)", "concat_ws('-', <text>, <text>)", "upper(<text>)"),
        *("lower(<text>)", "trim(<text>)", "reverse(<text>)", "substring(<text>, <index>, 2)"),
        *("left(<text>, <index>)", "replace(<text>, 'a', <text>)", "lpad(<text>, 3, '*')"),
        *("regexp_replace(<text>, '[ab]+', 'z')", "split_part(<text>, ' ', 2)", "CAST(<int> AS VARCHAR)"),
        *("CAST(<date> AS VARCHAR)", "CAST(<list> AS VARCHAR)", "strftime(<timestamp>, '%Y/%m %H')"),
    ],
    "bool": [
        *(
            "(<T> = <T>)",
            "(<T> <> <T>)",
            "(<T> < <T>)",
            "(<T> >= <T>)",
            "(<int> <= <int>)",
            "(<int> = <int>)",
        ),
        *("(<decimal> > <index>)", "(<double> < <index>)", "(<date> <= <timestamp>)", "(<T> IS NULL)"),
        *("(<T> IS NOT NULL)", "(<T> IS DISTINCT FROM <T>)", "(<T> IS NOT DISTINCT FROM <T>)"),
        *("(<T> BETWEEN <T> AND <T>)", "(<T> IN (<T>, <T>))", "(<int> NOT IN (1, 2, <int>))"),
        *["(<bool> AND <bool>)", "(<bool> OR <bool>)", "(NOT <bool>)"] * 3,
        *("(<bool> IS NOT TRUE)", "(<text> LIKE 'a%')", "(<text> ILIKE '%_B%')", "contains(<text>, <text>)"),
        *("starts_with(<text>, <text>)", "list_contains(<list>, <index>)", "isnan(<double>)"),
    ],
    "date": ["(<date> + <index>)", "CAST(<timestamp> AS DATE)", "last_day(<date>)"],
    "timestamp": [
        *(
            "(<date> + INTERVAL 1 MONTH)",
            "(<timestamp> - INTERVAL 36 HOUR)",
            "date_trunc('month', <timestamp>)",
        ),
        "CAST(<date> AS TIMESTAMP)",
    ],
    "list": [
        *("[<index>, <index>]", "list_concat(<list>, <list>)", "list_sort(<list>)", "(<list>)[2:]"),
        *("list_transform(<list>, lambda x: x % 2 + <index>)", "list_filter(<list>, lambda x: x > <index>)"),
    ],
}
OF_ANY_KIND = [
    *("CASE WHEN <bool> THEN <T> ELSE <T> END", "CASE WHEN <bool> THEN <T> END", "coalesce(<T>, <T>)"),
    *(
        "CASE <int> WHEN 1 THEN <T> WHEN 2 THEN <T> END",
        "nullif(<T>, <T>)",
        "greatest(<T>, <T>)",
        "least(<T>, <T>)",
    ),
]


@dataclass(frozen=True)
class Term:
    sql: str
    kind: str  # "inexact" for a number whose last digits depend on the order of the rows.


@dataclass(frozen=True)
class Scope:
    """What an expression may use."""

    terms: list
    # Each of these makes a term of a given kind, such as a subquery or an aggregate, or gives None.
    makers: list = field(default_factory=list)

    def with_makers(self, *makers):
        return replace(self, makers=[*self.makers, *makers])


def constant(rng, kind):
    sql_type = rng.choice([each for each in TYPES if each.kind == kind])
    if rng.random() < 0.05:
        return f"CAST(NULL AS {sql_type.sql})"
    if kind == "int":
        return f"({rng.randint(-2, 6)})"
    if kind == "text" and rng.random() < 0.5:
        return f"lower('{rng.choice(WORDS)}')"
    return f"CAST({literal(rng, sql_type)} AS {sql_type.sql})"


def some_kind(rng, scope):
    """Mostly one that the scope has."""
    return rng.choice(scope.terms).kind if scope.terms and rng.random() < 0.9 else rng.choice(KINDS)


def fill(rng, template, scope, depth, same_kind=None):
    same_kind = same_kind or some_kind(rng, scope)

    def part(match):
        if match[1] != "index":
            return expression(rng, same_kind if match[1] == "T" else match[1], scope, depth)
        return f"CAST({expression(rng, 'int', scope, depth)} % 4 AS INTEGER)"

    return re.sub(r"<(\w+)>", part, template)


def expression(rng, kind, scope, depth):
    if scope.makers and rng.random() < 0.3 and (made := rng.choice(scope.makers)(kind)):
        return made
    terms = [term for term in scope.terms if term.kind == kind]
    if depth > 0 and (not terms or rng.random() < 0.6):
        if rng.random() < 0.25:
            return fill(rng, rng.choice(OF_ANY_KIND), scope, depth - 1, kind)
        return fill(rng, rng.choice(TEMPLATES[kind]), scope, depth - 1)
    return rng.choice(terms).sql if terms and rng.random() < 0.85 else constant(rng, kind)


def condition(rng, scope):
    return fill(rng, rng.choice(TEMPLATES["bool"]), scope, rng.choice([0, 0, 1]))


def random_term(rng, scope, depth):
    kind = some_kind(rng, scope)
    return Term(expression(rng, kind, scope, depth), kind)


def direction(rng):
    return rng.choice(["", "", " DESC"]) + rng.choice(["", "", " NULLS FIRST", " NULLS LAST"])
