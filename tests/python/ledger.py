"""Processes that write and read a ledger in a database file: python ledger.py write|read PATH.

Transaction n depends on nothing but n, so a model can say what the file must hold after any number of them.
"""

import random
import sys

import thresher

ACCOUNTS = 3000
SET_UP = f"""
    CREATE TABLE accounts AS SELECT i AS id, 100 AS balance, md5(i::VARCHAR) AS note
        FROM range({ACCOUNTS}) r(i);
    CREATE TABLE journal (n BIGINT);
    CREATE TABLE progress AS SELECT 0 AS n;
    CREATE TABLE bulk AS SELECT 0 AS n, hash(0) AS h;
"""
STATE = """
    SELECT (FROM progress), (SELECT sum(balance) FROM accounts), (SELECT sum(balance * id) FROM accounts),
        (SELECT [count(*), coalesce(sum(n), 0)] FROM journal), (SELECT [count(DISTINCT h), max(n)] FROM bulk)
"""
#: The journal keeps so many transactions, and one in so many replaces the bulk table.
JOURNAL_LENGTH = 50
BULK_INTERVAL = 7


def transfer(n):
    rng = random.Random(n)
    return rng.randrange(ACCOUNTS), rng.randrange(ACCOUNTS), rng.randrange(50)


def bulk_rows(n):
    return 1 + n * 7919 % 200_000


def statements(n):
    source, target, amount = transfer(n)
    yield f"UPDATE accounts SET balance = balance - {amount}, note = 'paid in {n}' WHERE id = {source}"
    yield f"UPDATE accounts SET balance = balance + {amount} WHERE id = {target}"
    yield f"INSERT INTO journal VALUES ({n}); DELETE FROM journal WHERE n <= {n - JOURNAL_LENGTH}"
    if n % BULK_INTERVAL == 0:
        yield f"CREATE OR REPLACE TABLE bulk AS SELECT {n} AS n, hash(i) AS h FROM range({bulk_rows(n)}) r(i)"


class Model:
    def __init__(self):
        self._weighted = [100 * sum(range(ACCOUNTS))]

    def state(self, n):
        while len(self._weighted) <= n:
            source, target, amount = transfer(len(self._weighted))
            self._weighted.append(self._weighted[-1] + amount * (target - source))
        journal = range(max(n - JOURNAL_LENGTH, 0) + 1, n + 1)
        bulk = n - n % BULK_INTERVAL
        return (n, 100 * ACCOUNTS, self._weighted[n], [len(journal), sum(journal)], [bulk_rows(bulk), bulk])


def write(con):
    """Prints the number of each transaction once it has committed."""
    while True:
        con.execute("BEGIN; UPDATE progress SET n = n + 1")
        (n,) = con.execute("FROM progress").fetchone()
        for sql in statements(n):
            con.execute(sql)
        con.commit()
        sys.stdout.write(f"{n}\n")
        sys.stdout.flush()
        if n % 11 == 0:
            con.execute("CHECKPOINT")


def read(con):
    model, last = Model(), 0
    while True:
        con.execute("BEGIN")
        (n,) = con.execute("FROM progress").fetchone()
        assert n >= last
        assert con.execute(STATE).fetchone() == model.state(last := n)
        con.commit()


if __name__ == "__main__":
    is_reader = sys.argv[1] == "read"
    (read if is_reader else write)(thresher.connect(sys.argv[2], is_reader, threads=2))
