"""The two kinds of case: one session beside DuckDB, and several sessions whose commits must keep the keys."""

from collections import Counter
from random import Random

import duckdb

import thresher

from .statements import Statements

STEPS = 40
TABLES = ["parent", "child"]
ORPHANS = "SELECT count(*) FROM child ANTI JOIN parent USING (k) WHERE k IS NOT NULL"


class Subject:
    """The engine under test, in memory or in a file. It keeps the script of what it has run."""

    def __init__(self, statements, path):
        self.path, self.settings, self.script = path, statements.settings, []
        self.open()
        for sql in statements.tables():
            self.run(sql)

    def open(self):
        self.con = thresher.connect() if self.path is None else thresher.connect(self.path)
        for setting in self.settings:
            self.run(setting)

    def reopen(self):
        self.script.append("-- reopened")
        self.con.close()
        self.open()

    def run(self, sql, session=None, label=""):
        """The rows, or the kind of error."""
        self.script.append(f"{sql};{label}")
        try:
            return Counter((session or self.con).execute(sql).fetchall())
        except thresher.ConstraintError:
            return "constraint"
        except (thresher.CatalogError, thresher.BinderError):
            return "name"
        except thresher.TransactionError:
            return "transaction"

    def expect(self, holds, problem):
        assert holds, "\n".join([problem, *self.script])


class Peer:
    """DuckDB. It refuses many writes that keep a foreign key, so that key is checked here by a query."""

    def __init__(self, statements):
        self.con, self.is_in_transaction = duckdb.connect(config={"threads": 1}), False
        for sql in statements.tables(foreign_key=""):
            self.con.execute(sql)

    def control(self, sql):
        self.con.execute(sql)
        self.is_in_transaction = sql == "BEGIN"

    def run(self, sql):
        """As for the subject, or None if it lacks the feature. An error rolls an open transaction back."""
        commits = not self.is_in_transaction
        if commits:
            self.control("BEGIN")
        try:
            outcome = Counter(self.con.execute(sql).fetchall())
            if self.con.execute(ORPHANS).fetchone() != (0,):
                outcome = "constraint"
        except duckdb.ConstraintException:
            outcome = "constraint"
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            outcome = None if "index depends on" in str(error) else "name"
        except (duckdb.TransactionException, duckdb.NotImplementedException):
            outcome = None
        if not isinstance(outcome, Counter):
            self.control("ROLLBACK")
        elif commits:
            self.control("COMMIT")
        return outcome


def contents(con):
    return [Counter(con.execute(f"FROM {table}").fetchall()) for table in TABLES]


def check_against_peer(seed, path=None):
    """Returns how often each outcome occurred."""
    random, outcomes = Random(seed), Counter()
    statements = Statements(random)
    ours, peer = Subject(statements, path), Peer(statements)
    for _ in range(STEPS):
        was_in_transaction = peer.is_in_transaction
        if random.random() < (0.25 if was_in_transaction else 0.08):
            sql = random.choice(["COMMIT", "COMMIT", "ROLLBACK"]) if was_in_transaction else "BEGIN"
            peer.control(sql)
            ours.expect(ours.run(sql) == Counter(), f"{sql} failed")
        else:
            sql = statements.write()
            # DuckDB can fail to commit a transaction that has both written to a table and altered it.
            if was_in_transaction and sql.startswith("ALTER"):
                continue
            expected = peer.run(sql)
            outcome = None if expected is None else ours.run(sql)
            ours.expect(outcome == expected, f"The last statement gave {outcome}, and in DuckDB {expected}")
            outcomes["done" if isinstance(outcome, Counter) else outcome or "skipped"] += 1
            if was_in_transaction and not peer.is_in_transaction:
                ours.run("ROLLBACK")
        if path is not None and not peer.is_in_transaction and random.random() < 0.2:
            ours.reopen()
        actual, expected = contents(ours.con), contents(peer.con)
        ours.expect(actual == expected, f"The tables have {actual}, and in DuckDB {expected}")
    ours.con.close()
    return outcomes


def keeps_keys(con, has_unique_u):
    parents = con.execute("SELECT k, u FROM parent").fetchall()
    children = con.execute("SELECT k, u FROM child").fetchall()
    keys = [
        [k for k, _ in parents],
        [u for _, u in parents if u is not None and has_unique_u],
        [row for row in children if None not in row],
    ]
    are_distinct = all(len(set(values)) == len(values) for values in keys)
    return are_distinct and {k for k, _ in children} <= {None, *keys[0]}


def check_sessions(seed, path=None):
    """Interleaves the transactions of three sessions. A failed commit must change nothing."""
    random, outcomes = Random(seed), Counter()
    statements = Statements(random)
    ours = Subject(statements, path)
    sessions, are_open = [ours.con.session() for _ in range(3)], set()
    for _ in range(2 * STEPS):
        number = random.randrange(len(sessions))
        sql = statements.write()
        if random.random() < 0.4:
            sql = "COMMIT" if number in are_open else "BEGIN"
            are_open ^= {number}
        before = contents(ours.con)
        outcome = ours.run(sql, sessions[number], f"  -- session {number}")
        has_failed = not isinstance(outcome, Counter)
        if has_failed or number in are_open:
            ours.expect(contents(ours.con) == before, "The last statement has changed the committed rows")
        if has_failed and number in are_open:
            ours.run("ROLLBACK", sessions[number], f"  -- session {number}")
            are_open.remove(number)
        ours.expect(keeps_keys(ours.con, statements.has_unique_u), "A key no longer holds")
        if sql == "COMMIT":
            outcomes["conflict" if has_failed else "commit"] += 1
    for con in [*sessions, ours.con]:
        con.close()
    return outcomes
