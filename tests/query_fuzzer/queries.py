"""Random queries, each of which has one right multiset of rows."""

import itertools
from dataclasses import dataclass

from .aggregates import Windows, aggregate
from .expressions import Scope, Term, condition, direction, expression, random_term, some_kind


@dataclass
class Query:
    sql: str
    kinds: list
    is_ordered: bool = False


@dataclass
class Source:
    """A FROM clause."""

    sql: str
    terms: list
    unique_key: list  # Empty if there is none.


class QueryMaker:
    def __init__(self, rng, tables):
        self.rng = rng
        self.tables = [(table.name, table.kinds) for table in tables]
        self.numbers = itertools.count()

    def chance(self, share):
        return self.rng.random() < share

    def statement(self, depth):
        prefix = ""
        if depth > 0 and self.chance(0.2):
            shared = self.query(depth - 1, [])
            columns = {f"c{i}": kind for i, kind in enumerate(shared.kinds)}
            self.tables += [("shared", columns)] * 2
            prefix = f"WITH shared({', '.join(columns)}) AS ({shared.sql}) "
        query = self.query(depth, [], is_outermost=True)
        return Query(prefix + query.sql, query.kinds, query.is_ordered)

    def query(self, depth, outer, kinds=None, is_outermost=False):
        """`outer` has the terms that it may be correlated with, and `kinds` those of its columns, if any."""
        if depth > 0 and self.chance(0.2):
            left = self.query(depth - 1, outer, kinds)
            right = self.query(depth - 1, outer, left.kinds)
            operator = self.rng.choice(["UNION", "INTERSECT", "EXCEPT"]) + self.rng.choice(["", " ALL"])
            query = Query(f"({left.sql}) {operator} ({right.sql})", left.kinds)
        else:
            query = self.select(depth, outer, kinds, is_outermost)
        if "inexact" in query.kinds or not self.chance(0.25):
            return query
        places = self.rng.sample(range(1, len(query.kinds) + 1), len(query.kinds))
        order = ", ".join(f"{place}{direction(self.rng)}" for place in places)
        limit = self.rng.choice(["", f" LIMIT {self.rng.randint(0, 6)}", " LIMIT 3 OFFSET 1"])
        return Query(f"{query.sql} ORDER BY {order}{limit}", query.kinds, is_ordered=True)

    def select(self, depth, outer, kinds, is_outermost):
        rng = self.rng
        source = self.source(depth, outer)
        rows = Scope(source.terms)
        scope = self.with_subqueries(Scope(source.terms * 2 + outer), depth)
        clauses = f"FROM {source.sql}"
        if tests := self.correlations(source.terms, outer) + [condition(rng, scope)] * self.chance(0.4):
            clauses += " WHERE " + " AND ".join(tests)

        special = None  # Makes aggregates or window calls.
        if self.chance(0.4):
            keys, grouping = self.grouping(rows)
            special = self.aggregates(rows)
            scope = Scope(keys, [special] * 2)
            having = f" HAVING {condition(rng, scope)}" if keys and self.chance(0.25) else ""
            clauses += grouping + having
            if keys and self.chance(0.15):
                scope = scope.with_makers(
                    Windows(rng, Scope(keys), []).call if "(" not in grouping else special
                )
        elif self.chance(0.4):
            special = Windows(rng, rows, source.unique_key).call
            scope = scope.with_makers(special)
            if self.chance(0.25):
                clauses += f" QUALIFY {special('int')} {rng.choice(['=', '<=', '>'])} {rng.randint(1, 3)}"

        if kinds is None:
            kinds = [some_kind(rng, rows) for _ in range(rng.randint(1, 4))]
            if special and is_outermost and self.chance(0.4):
                kinds.append("inexact")
        items = [
            special(kind)
            if special and (kind == "inexact" or place == len(kinds) - 1 or self.chance(0.3))
            else expression(rng, kind, scope, rng.randint(0, 2))
            for place, kind in enumerate(kinds)
        ]
        # The names that the engine makes up are compared too.
        named = [
            item if is_outermost and self.chance(0.5) else f"{item} AS c{i}" for i, item in enumerate(items)
        ]
        distinct = "DISTINCT " if "inexact" not in kinds and self.chance(0.1) else ""
        return Query(f"SELECT {distinct}{', '.join(named)} {clauses}", kinds)

    def aggregates(self, rows):
        return lambda kind: aggregate(self.rng, kind, rows)

    def grouping(self, rows):
        """The terms that a GROUP BY leaves, and its text."""
        rng = self.rng
        keys = rng.sample(rows.terms, min(len(rows.terms), rng.choice([0, 1, 1, 1, 2, 2, 3])))
        if not keys:
            return [], ""
        if self.chance(0.7):
            computed = random_term(rng, Scope(keys), 1)
            keys += [computed] * (self.chance(0.3) and any(key.sql in computed.sql for key in keys))
            return keys, " GROUP BY " + ", ".join(key.sql for key in keys)
        names = [key.sql for key in keys]
        sets = [names, *(rng.sample(names, rng.randint(0, len(names))) for _ in range(rng.randint(1, 3)))]
        text = rng.choice(
            [
                f"ROLLUP ({', '.join(names)})",
                f"CUBE ({', '.join(names)})",
                f"{names[0]}, ROLLUP ({', '.join(names)})",
                "GROUPING SETS (" + ", ".join(f"({', '.join(each)})" for each in sets) + ")",
            ]
        )
        return [*keys, Term(f"grouping({', '.join(names)})", "int")], " GROUP BY " + text

    def correlations(self, terms, others):
        """Perhaps a comparison of a term of each list."""
        pairs = [(left, right) for left in terms for right in others if left.kind == right.kind]
        if not pairs or self.chance(0.25):
            return []
        left, right = self.rng.choice(pairs)
        return [
            f"{left.sql} {self.rng.choice(['=', '=', '=', '<', '>=', 'IS NOT DISTINCT FROM'])} {right.sql}"
        ]

    def table(self, depth, outer):
        alias = f"t{next(self.numbers)}"
        if depth > 0 and self.chance(0.35):
            query = self.query(depth - 1, outer)
            terms = [Term(f"{alias}.c{i}", kind) for i, kind in enumerate(query.kinds)]
            return Source(f"({query.sql}) {alias}", terms, [])
        name, kinds = self.rng.choice(self.tables)
        terms = [Term(f"{alias}.{column}", kind) for column, kind in kinds.items()]
        return Source(f"{name} {alias}", terms, [f"{alias}.id"] if "id" in kinds else [])

    def source(self, depth, outer):
        left = self.table(depth, outer)
        if not self.chance(0.25):
            return left
        right = self.table(depth, [])
        terms = left.terms + right.terms
        tests = self.correlations(left.terms, right.terms) or [condition(self.rng, Scope(terms))]
        join = self.rng.choice(["", "", "LEFT ", "LEFT ", "RIGHT ", "FULL "] if not outer else [""])
        key = left.unique_key and right.unique_key and left.unique_key + right.unique_key
        return Source(f"{left.sql} {join}JOIN {right.sql} ON {tests[0]}", terms, key)

    def with_subqueries(self, scope, depth):
        def subquery(kind):
            rng = self.rng
            outer = scope.terms if self.chance(0.7) else []
            if kind != "bool" or self.chance(0.1):
                rows = self.query(depth - 1, outer, [kind]).sql
                return f"(SELECT {rng.choice(['min', 'max'])}(c0) FROM ({rows}) scalar)"
            if self.chance(0.3):
                return f"({rng.choice(['', 'NOT '])}EXISTS ({self.query(depth - 1, outer).sql}))"
            tested = random_term(rng, Scope(scope.terms), 1)
            operator = rng.choice(["IN", "IN", "NOT IN", "< ANY", ">= ALL", "<> ANY"])
            return f"({tested.sql} {operator} ({self.query(depth - 1, outer, [tested.kind]).sql}))"

        def aggregating(kind):
            source = self.table(depth - 1, scope.terms)
            where = "".join(f" WHERE {test}" for test in self.correlations(source.terms, scope.terms))
            return f"(SELECT {aggregate(self.rng, kind, Scope(source.terms))} FROM {source.sql}{where})"

        return scope.with_makers(subquery, subquery, aggregating) if depth > 0 and self.chance(0.5) else scope
