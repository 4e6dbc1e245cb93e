"""Random queries whose answers do not depend on the plan."""

import itertools
import operator

from . import algebra as sql
from .tables import COLUMN_KINDS, WORDS

JOIN_KINDS = ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"]
INEQUALITIES = ["<", "<=", ">", ">="]


class QueryMaker:
    """In every method `outer` holds the columns of the queries around, and `depth` limits further nesting."""

    def __init__(self, rng, tables, domain, keys):
        self.rng, self.tables, self.domain, self.keys = rng, tables, domain, keys
        self.numbers = itertools.count()

    def chance(self, probability):
        return self.rng.random() < probability

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    # Expressions

    def literal(self, kind):
        if kind == "key":
            key = self.rng.choice(self.keys)
            return sql.constant(
                self.domain.literal(self.rng, key, self.rng.choice(self.tables).key_type), key
            )
        value = self.rng.randrange(5) if kind == "int" else self.rng.choice(WORDS)
        return sql.constant(repr(value), value)

    def column(self, kind, columns):
        names = [name for name in columns if columns[name] == kind]
        return sql.column(self.rng.choice(names)) if names else self.literal(kind)

    def kind_in(self, *scopes):
        kinds = [kind for kind in COLUMN_KINDS.values() if all(kind in scope.values() for scope in scopes)]
        return "key" if "key" in kinds and self.chance(0.4) else self.rng.choice(kinds or ["int"])

    def value(self, kind, columns):
        value = self.column(kind, columns)
        if self.chance(0.1):
            return sql.coalesce(value, self.column(kind, columns) if self.chance(0.5) else self.literal(kind))
        if kind == "int" and self.chance(0.25):
            other = self.column(kind, columns) if self.chance(0.3) else self.literal(kind)
            return sql.apply("{} + {}", sql.strict(operator.add), value, other)
        return value

    def across(self, symbols, left, right):
        kind = self.kind_in(left, right)
        operands = [self.value(kind, left), self.value(kind, right)]
        self.rng.shuffle(operands)
        return sql.compare(self.rng.choice(symbols), *operands)

    def equality(self, left, right):
        return self.across(["="] * 5 + ["IS NOT DISTINCT FROM"], left, right)

    def predicate(self, columns, depth=0):
        if depth > 0 and self.chance(0.6):
            return self.subquery_test(columns, depth - 1)
        kind = self.kind_in(columns)
        value = self.value(kind, columns)
        match self.rng.randrange(10):
            case 0:
                return sql.apply("{} IS NULL", lambda v: v is None, value)
            case 1:
                return sql.apply("{} IS NOT NULL", lambda v: v is not None, value)
            case 2:
                return sql.disjunction(self.predicate(columns, depth), self.predicate(columns))
            case 3:
                return sql.negation(sql.conjunction(self.predicate(columns), self.predicate(columns, depth)))
            case 4 | 5:
                return self.across([*sql.COMPARISONS, "IS DISTINCT FROM"], columns, columns)
            case 6:
                return sql.apply(
                    "{} IN ({}, {})",
                    lambda v, *items: sql.any_of(sql.strict(operator.eq)(v, item) for item in items),
                    value,
                    self.literal(kind),
                    self.literal(kind),
                )
        return sql.compare(self.rng.choice(list(sql.COMPARISONS)), value, self.literal(kind))

    def subquery_test(self, columns, depth):
        kind = self.kind_in(columns)
        symbol = self.rng.choice(list(sql.COMPARISONS))
        match self.rng.randrange(8):
            case 0 | 1:
                test = sql.exists(self.query([kind], columns, depth))
            case 2 | 3 | 4:
                kinds = [kind, "int"] if self.chance(0.25) else [kind]
                operands = [self.value(each, columns) for each in kinds]
                test = sql.quantified(operands, "=", "ANY", self.query(kinds, columns, depth))
            case 5:
                query = self.query([kind], columns, depth)
                test = sql.quantified(
                    [self.value(kind, columns)], symbol, self.rng.choice(["ANY", "ALL"]), query
                )
            case _:
                test = sql.compare(symbol, self.value(kind, columns), self.scalar(kind, columns, depth))
        return sql.negation(test) if self.chance(0.4) else test

    def scalar(self, kind, outer, depth):
        if self.chance(0.3):
            return sql.scalar(self.top(self.selection([kind], outer, depth), limit=1))
        return sql.scalar(self.grouping([], [kind], outer, depth))

    def output(self, kind, columns, depth):
        if depth == 0 or self.chance(0.75):
            return self.value(kind, columns)
        if kind == "int" and self.chance(0.5):
            return sql.apply("{}::INTEGER", sql.strict(int), self.subquery_test(columns, depth - 1))
        return self.scalar(kind, columns, depth - 1)

    # Joins

    def table(self):
        table, number = self.rng.choice(self.tables), next(self.numbers)
        columns = {f"{name}{number}": kind for name, kind in COLUMN_KINDS.items()}
        return sql.scan(table.name, f"t{number}", columns, table.rows)

    def condition(self, left, right, outer, depth):
        match self.rng.randrange(12):
            case 0:
                terms = [self.across(INEQUALITIES, left, right)]
            case 1 | 2:
                terms = [self.across(INEQUALITIES, left, right) for _ in range(2)]
            case 3:
                terms = [sql.disjunction(self.equality(left, right), self.predicate(left | right))]
            case 4:
                terms = [self.predicate(left | right)]
            case _:
                terms = [self.equality(left, right) for _ in range(self.rng.choice([1, 1, 1, 2, 3]))]
        while self.chance(0.2):
            terms.append(self.across(INEQUALITIES, left, right))
        while self.chance(0.3):
            terms.append(
                self.predicate(self.rng.choice([left, right, left | right, left | right | outer]), depth)
            )
        return sql.conjunction(*terms)

    def asof_join(self, left):
        """The right side has one row for each combination of its keys, so that the nearest is unique."""
        table = self.table()
        kinds = [self.kind_in(left.columns) for _ in range(self.rng.randint(1, 3))]
        keys = {self.name("g"): (kind, self.column(kind, table.columns)) for kind in kinds}
        right = sql.derived(sql.group(keys, {self.name("n"): ("int", sql.COUNT_STAR)}, table), self.name("d"))
        symbol, time = self.rng.choice(INEQUALITIES), next(iter(keys))
        terms = [
            sql.compare(symbol if name == time else "=", self.column(kind, left.columns), sql.column(name))
            for name, (kind, _) in keys.items()
        ]
        pick = max if symbol.startswith(">") else min
        kind = self.rng.choice(["INNER", "LEFT"])
        return sql.join(
            kind,
            left,
            right,
            sql.conjunction(*terms),
            nearest=lambda rows: pick(rows, key=lambda row: row[time]),
        )

    def derived(self, outer, depth, lateral=False):
        kinds = ["key", "int", *self.rng.sample(["int", "text"], self.rng.randrange(2))]
        return sql.derived(self.query(kinds, outer, depth), self.name("d"), lateral)

    def source(self, table_count, outer, depth):
        if table_count == 1:
            return self.derived(outer, depth - 1) if depth > 0 and self.chance(0.2) else self.table()
        right_count = self.rng.choice([1, self.rng.randrange(1, table_count)])
        left = self.source(table_count - right_count, outer, depth)
        if right_count == 1 and self.chance(0.08):
            return self.asof_join(left)
        if right_count == 1 and depth > 0 and self.chance(0.25):
            if self.chance(0.2):
                start, stop = (
                    self.value("int", outer | left.columns),
                    self.rng.choice([self.literal("int"), self.column("int", left.columns)]),
                )
                right = sql.series(self.name("d"), self.name("n"), start, stop)
            else:
                right = self.derived(outer | left.columns, depth - 1, lateral=True)
            condition = (
                self.predicate(left.columns | right.columns)
                if self.chance(0.4)
                else sql.constant("true", True)
            )
            return sql.join(self.rng.choice(["INNER", "LEFT"]), left, right, condition, lateral=True)
        right = self.source(right_count, outer, depth)
        if self.chance(0.04):
            return sql.join("CROSS", left, right, None)
        condition = self.condition(left.columns, right.columns, outer, depth if self.chance(0.4) else 0)
        return sql.join(self.rng.choice([*JOIN_KINDS, "INNER", "LEFT"]), left, right, condition)

    # Queries

    def filtered(self, source, outer, depth):
        terms = []
        while outer and self.chance(0.25 if terms else 0.75):
            symbols = ["="] if self.chance(0.6) else [*sql.COMPARISONS, "IS NOT DISTINCT FROM"]
            terms.append(self.across(symbols, source.columns, outer))
        while self.chance(0.5 if depth > 0 and not terms else 0.3):
            terms.append(self.predicate(source.columns | (outer if self.chance(0.5) else {}), depth))
        return sql.where(source, sql.conjunction(*terms)) if terms else source

    def inner_source(self, outer, depth):
        return self.filtered(self.source(self.rng.choice([1, 1, 1, 2]), outer, depth), outer, depth)

    def selection(self, kinds, outer, depth):
        source = self.inner_source(outer, depth)
        columns = source.columns | (outer if self.chance(0.2) else {})
        return sql.select(
            {self.name("c"): (kind, self.output(kind, columns, depth)) for kind in kinds}, source
        )

    def aggregate(self, kind, columns):
        if kind != "int":
            return sql.aggregate(self.rng.choice(["min", "max"]), self.value(kind, columns))
        if self.chance(0.3):
            return sql.COUNT_STAR
        function = self.rng.choice(["count", "sum", "min", "max"])
        result = sql.aggregate(function, self.value(kind, columns), distinct=self.chance(0.2))
        return sql.coalesce(result, self.literal(kind)) if self.chance(0.2) else result

    def grouping(self, key_kinds, aggregate_kinds, outer, depth):
        source = self.inner_source(outer, depth)
        key_columns = source.columns | (outer if self.chance(0.2) else {})
        keys = {self.name("g"): (kind, self.value(kind, key_columns)) for kind in key_kinds}
        aggregates = {
            self.name("a"): (kind, self.aggregate(kind, source.columns)) for kind in aggregate_kinds
        }
        having = sql.compare(
            self.rng.choice(INEQUALITIES), self.aggregate("int", source.columns), self.literal("int")
        )
        return sql.group(keys, aggregates, source, having if self.chance(0.2) else None)

    def top(self, query, limit):
        return sql.top(query, limit, self.rng.choice([0, 0, 1]), self.chance(0.5))

    def query(self, kinds, outer, depth):
        match self.rng.randrange(10):
            case 0 | 1:
                split = self.rng.randint(0, len(kinds))
                return self.grouping(kinds[:split], kinds[split:], outer, depth)
            case 2:
                return sql.distinct(self.selection(kinds, outer, depth))
            case 3:
                return self.top(self.selection(kinds, outer, depth), self.rng.randrange(4))
            case 4:
                operation = self.rng.choice(
                    ["UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"]
                )
                return sql.combine(
                    operation, self.query(kinds, outer, 0), self.selection(kinds, outer, depth)
                )
        return self.selection(kinds, outer, depth)

    def statement(self, table_count, depth):
        """A query whose columns are all text."""
        source = self.filtered(self.source(table_count, {}, depth), {}, depth)
        names = self.rng.sample(list(source.columns), self.rng.randint(1, min(6, len(source.columns))))
        items = {self.name("c"): (source.columns[name], sql.column(name)) for name in names}
        for kind in self.rng.sample(["key", "int", "int", "text"], 2 if depth > 0 else 0):
            items[self.name("c")] = (kind, self.output(kind, source.columns, depth))
        query = sql.derived(sql.select(items, source), "result")
        return sql.select({self.name("c"): ("text", self.text(name, query)) for name in items}, query)

    def text(self, name, query):
        shown, text = (self.domain.shown, self.domain.text) if query.columns[name] == "key" else ("{}", str)
        return sql.apply(f"CAST({shown} AS VARCHAR)", sql.strict(text), sql.column(name))
