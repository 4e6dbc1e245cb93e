"""Random statements on a table `parent` and a table `child` that refers to it."""

KEY_TYPES = {
    "INTEGER": "{}",
    "BIGINT": "({}) * 1000003",
    "VARCHAR": "'key number ' || ({})",
    "DATE": "DATE '2024-01-01' + ({})::INTEGER",
    "DOUBLE": "({}) / 4",
}
FOREIGN_KEY = ", FOREIGN KEY (k) REFERENCES parent (k)"
SETTINGS = [
    "debug_row_group_size = 3",
    "debug_row_group_size = 16",
    "debug_batch_size = 2",
    "debug_spill = true",
    "debug_build_side = 'left'",
    "debug_build_side = 'right'",
    "debug_runtime_filters = 'always'",
    "debug_serialize_plans = true",
    "debug_disabled_passes = 'all'",
    "debug_cluster_nodes = 2",
]


class Statements:
    """Both tables have the columns k, u and v. `parent` is unique on k, and `child` on (k, u)."""

    def __init__(self, random):
        self.random = random
        self.key_type = random.choice(list(KEY_TYPES))
        self.keys = random.choice([8, 30, 200])
        self.has_unique_u = random.random() < 0.3
        self.settings = [f"SET {setting}" for setting in random.sample(SETTINGS, random.randrange(4))]

    def tables(self, foreign_key=FOREIGN_KEY):
        unique = " UNIQUE" * self.has_unique_u
        return [
            f"CREATE TABLE parent (k {self.key_type} PRIMARY KEY, u INT{unique}, "
            "v INT DEFAULT 7 CHECK (v < 95))",
            f"CREATE TABLE child (k {self.key_type}, u INT, v INT NOT NULL DEFAULT 1, g AS (v * 2), "
            f"UNIQUE (k, u){foreign_key})",
        ]

    def key(self, number):
        return f"({KEY_TYPES[self.key_type].format(number)})::{self.key_type}"

    def source(self, has_repeats):
        """A query with the columns k, u and v."""
        random = self.random
        if random.random() < 0.25:
            first = random.randrange(self.keys)
            numbers = f"range({first}, {first + random.randrange(self.keys // 2)}) r(i)"
            others = f"(i * 7 % {self.keys * 9})::INT AS u, (i % 90)::INT AS v"
            return f"SELECT {self.key('i')} AS k, {others} FROM {numbers}"
        count = random.choice([1, 1, 2, 5])
        population = range(self.keys)
        numbers = random.choices(population, k=count) if has_repeats else random.sample(population, count)
        rows = (
            f"({self.maybe_null(self.key(number), self.key_type)}, "
            f"{self.maybe_null(random.randrange(self.keys * 3))}, {self.maybe_null(random.randrange(100))})"
            for number in numbers
        )
        return f"SELECT * FROM (VALUES {', '.join(rows)}) rows(k, u, v)"

    def maybe_null(self, value, sql_type="INT"):
        return f"NULL::{sql_type}" if self.random.random() < 0.04 else value

    def condition(self, table):
        key = self.key(self.random.randrange(self.keys))
        return self.random.choice(
            [
                f"{table}.k = {key}",
                f"{table}.k = {key}",
                f"{table}.k > {key}",
                f"{table}.v % 5 = {self.random.randrange(5)}",
                f"{table}.u IS NULL",
                f"{table}.v IN (SELECT u FROM child)",
            ]
        )

    def returning(self):
        return self.random.choice(["", "", " RETURNING *", " RETURNING v + 1, k"])

    def insert(self, table):
        source = self.source(True)
        if table == "child" and self.random.random() < 0.7:
            source = f"SELECT * FROM ({source}) SEMI JOIN parent USING (k)"
        form = self.random.choice(
            ["(k, u, v) {}", "(k, u) SELECT k, u FROM ({})", "BY NAME SELECT v, k FROM ({})"]
        )
        return f"INSERT INTO {table} {form.format(source)}{self.returning()}"

    def upsert(self, table):
        key = "(k)" if table == "parent" else "(u, k)"
        # Which of several rows with one key counts is promised by neither engine once two keys are in play.
        source = self.source(not self.has_unique_u)
        clause = self.random.choice(
            [
                f"{key} DO NOTHING",
                f"{key} DO UPDATE SET v = excluded.v",
                f"{key} DO UPDATE SET v = ({table}.v + excluded.v) % 99 WHERE excluded.v % 3 > 0",
                "",
            ]
        )
        if clause:
            return f"INSERT INTO {table} (k, u, v) {source} ON CONFLICT {clause}{self.returning()}"
        verb = "REPLACE" if table == "child" or not self.has_unique_u else "IGNORE"
        if verb == "IGNORE":
            source = f"SELECT * FROM ({source}) ORDER BY ALL LIMIT 1"
        return f"INSERT OR {verb} INTO {table} (k, u, v) {source}"

    def update(self, table):
        random = self.random
        key = self.key(random.randrange(self.keys))
        if random.random() < 0.25:
            return f"UPDATE {table} SET v = s.v FROM ({self.source(False)}) s WHERE {table}.k = s.k"
        values = random.choice(
            ["v = v + 3", "v = DEFAULT", "u = u + 1", "v = u % 97, u = v", f"k = {key}", "v = nullif(v, 7)"]
        )
        return f"UPDATE {table} SET {values} WHERE {self.condition(table)}{self.returning()}"

    def delete(self, table):
        spared = " AND k NOT IN (SELECT k FROM child WHERE k IS NOT NULL)"
        guard = spared if table == "parent" and self.random.random() < 0.6 else ""
        return f"DELETE FROM {table} WHERE {self.condition(table)}{guard}{self.returning()}"

    def merge(self, table):
        random = self.random
        clauses = [
            clause
            for clause in [
                "MATCHED AND s.v % 4 = 0 THEN DELETE",
                "MATCHED AND t.v % 4 = 1 THEN DO NOTHING",
                "MATCHED AND s.v < t.v THEN UPDATE SET v = t.v - s.v",
                "MATCHED THEN UPDATE SET v = s.v",
                "NOT MATCHED AND s.v % 3 = 0 THEN INSERT (k) VALUES (s.k)",
                "NOT MATCHED THEN INSERT (k, u, v) VALUES (s.k, s.u, s.v)",
                f"NOT MATCHED BY SOURCE AND t.v % 7 = {random.randrange(7)} THEN DELETE",
                "NOT MATCHED BY SOURCE AND t.v % 3 = 0 THEN UPDATE SET v = t.v + 1",
            ]
            if random.random() < 0.45
        ] or ["MATCHED THEN DELETE"]
        return (
            f"WITH s AS ({self.source(False)}) MERGE INTO {table} t USING s "
            f"{random.choice(['ON t.k = s.k', 'USING (k)'])} "
            f"WHEN {' WHEN '.join(clauses)}{random.choice(['', ' RETURNING merge_action, k, v'])}"
        )

    def alter(self, table):
        random = self.random
        column, other = random.sample(["x", "y", "z"], 2)
        return f"ALTER TABLE {table} " + random.choice(
            [
                f"ADD COLUMN {column} INT DEFAULT {random.randrange(9)}",
                f"ADD COLUMN IF NOT EXISTS {column} VARCHAR",
                f"DROP COLUMN IF EXISTS {column}",
                f"RENAME {column} TO {other}",
                f"ALTER {column} TYPE VARCHAR",
                f"ALTER {column} TYPE BIGINT USING u + v",
                f"ALTER v SET DEFAULT {random.randrange(90)}",
                f"ALTER {column} SET NOT NULL",
                f"ALTER {column} DROP NOT NULL",
            ]
        )

    def write(self):
        kinds = [self.insert, self.upsert, self.update, self.delete, self.merge, self.alter]
        [kind] = self.random.choices(kinds, [4, 5, 4, 2, 4, 1.5])
        return kind(self.random.choice(["parent", "child"]))
