"""Joins of a table `l` with a table `r`. Each query counts the result and sums the payloads of both sides."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.engines.duckdb import connect
from benchmarks.model import DATA, AsofJoin, Query, building, quoted

ROWS = {"20k": 20_000, "2m": 2_000_000, "20m": 20_000_000}
#: Each makes distinct keys of distinct numbers.
KEYS = {
    "dense": "{}",
    "random": "(hash({}) >> 1)::BIGINT",
    "string": "printf('key-%016x', hash({}))",
}
#: A prime that divides no row count, so that multiplying by it shuffles the rows.
SHUFFLE = 2_654_435_761
MIRRORED = {"inner": "inner", "left": "right", "right": "left", "full": "full"}
TOTALS = "count(*) AS pairs, sum(l.payload) AS left_total, sum(r.payload) AS right_total"


def table_file(name: str, scale: float, rows: int, columns: str) -> Path:
    """`columns` are expressions of the row number `i`. Uncompressed, so that the join dominates."""
    folder = DATA / "joins" / f"{name}-sf{scale:g}"
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        payload = "(hash(i, 'payload') % 1000000000)::BIGINT AS payload"
        with building(folder) as partial:
            connect().execute(
                f"COPY (SELECT {columns}, {payload} FROM range({rows}) t(i)) "
                f"TO {quoted(partial / 'table.parquet')} (FORMAT parquet, COMPRESSION uncompressed)"
            )
    return folder / "table.parquet"


def scaled(size: str, scale: float) -> int:
    return max(10, round(ROWS[size] * scale))


def uniform(limit: int, seed: str) -> str:
    return f"(hash(i, '{seed}') % {limit})::BIGINT"


@dataclass(frozen=True)
class EqualityJoin:
    """20 million rows in `l`, whose keys repeat, against `size` rows with distinct keys in `r`."""

    kind: str
    size: str
    key: str
    #: The share of each side's keys that the other side has, in percent.
    matching: int
    #: Whether the frequency of `l`'s keys falls as 1 / rank.
    skewed: bool = False
    #: Of a semi or anti join: whether it keeps rows of `r` rather than of `l`.
    keeps_r: bool = False

    @property
    def name(self) -> str:
        notes = ["skewed"] * self.skewed + ["reversed"] * self.keeps_r
        return "-".join([self.kind, self.size, self.key, f"{self.matching}%", *notes])

    def tables(self, scale: float) -> dict[str, Path]:
        # Keys of `l` come from even numbers; `r` has an odd one in the place of each that must not match.
        count = scaled(self.size, scale)
        drawn = uniform(count, "key")
        if self.skewed:
            drawn = f"floor(pow({count}, {drawn} / {count}))::BIGINT"
        shuffled = f"(i * {SHUFFLE} % {count})"
        own = f"2 * {shuffled} + (hash({shuffled}, 'match') % 100 >= {self.matching})::BIGINT"
        key = KEYS[self.key] + " AS k"
        spread = "skewed" if self.skewed else "uniform"
        return {
            "l": table_file(
                f"l-{self.size}-{self.key}-{spread}", scale, scaled("20m", scale), key.format(f"2 * {drawn}")
            ),
            "r": table_file(f"r-{self.size}-{self.key}-{self.matching}", scale, count, key.format(own)),
        }

    def query(self, scale: float) -> Query:
        if self.kind in MIRRORED:
            return Query(
                self.name,
                f"SELECT {TOTALS} FROM l {self.kind} JOIN r ON l.k = r.k",
                self.tables(scale),
                swapped_sql=f"SELECT {TOTALS} FROM r {MIRRORED[self.kind]} JOIN l ON l.k = r.k",
            )
        kept, other = "rl" if self.keeps_r else "lr"
        sql = f"SELECT count(*) AS n, sum({kept}.payload) AS total FROM {kept} {{}} JOIN {other} ON l.k = r.k"
        dialects = dict.fromkeys(["datafusion", "daft"], sql.format(f"LEFT {self.kind}"))
        return Query(self.name, sql.format(self.kind), self.tables(scale), dialects)


EQUALITY_JOINS = [
    EqualityJoin("inner", "20k", "dense", 90),
    EqualityJoin("inner", "20k", "string", 10),
    EqualityJoin("inner", "2m", "random", 10),
    EqualityJoin("inner", "2m", "random", 90, skewed=True),
    EqualityJoin("inner", "20m", "dense", 90),
    EqualityJoin("left", "20k", "random", 90),
    EqualityJoin("left", "2m", "dense", 10),
    EqualityJoin("left", "20m", "random", 90),
    EqualityJoin("right", "20k", "dense", 10),
    EqualityJoin("right", "2m", "string", 90),
    EqualityJoin("full", "20k", "string", 90),
    EqualityJoin("full", "2m", "random", 90),
    EqualityJoin("full", "20m", "dense", 10),
    EqualityJoin("full", "20m", "string", 90),
    EqualityJoin("semi", "20k", "random", 10),
    EqualityJoin("semi", "2m", "dense", 90, keeps_r=True),
    EqualityJoin("anti", "2m", "string", 10),
    EqualityJoin("anti", "20m", "random", 90),
]


def range_join(name: str, scale: float) -> Query:
    """Points against intervals at random places; a point lies in one interval on average."""
    intervals = scaled("20k", scale)
    low = uniform(1000 * intervals, "low")
    tables = {
        "l": table_file("points", scale, scaled("2m", scale), f"{uniform(1000 * intervals, 'point')} AS k"),
        "r": table_file(
            "intervals", scale, intervals, f"{low} AS low, {low} + {uniform(2000, 'span')} AS high"
        ),
    }
    sql = f"SELECT {TOTALS} FROM {{}} JOIN {{}} ON l.k >= r.low AND l.k < r.high"
    return Query(name, sql.format("l", "r"), tables, swapped_sql=sql.format("r", "l"))


def asof_join(name: str, scale: float) -> Query:
    """Events against the latest earlier quote, in 1,000 series. Neither side is sorted."""
    quotes = scaled("2m", scale)
    series = f"{uniform(1000, 'series')} AS k"
    tables = {
        "l": table_file("events", scale, scaled("20m", scale), f"{series}, {uniform(10 * quotes, 't')} AS t"),
        "r": table_file("quotes", scale, quotes, f"{series}, 10 * (i * {SHUFFLE} % {quotes}) AS t"),
    }
    sql = f"SELECT {TOTALS} FROM l ASOF LEFT JOIN r ON l.k = r.k AND l.t >= r.t"
    totals = TOTALS.replace("l.payload", "payload").replace("r.payload", "payload_right")
    return Query(name, sql, tables, asof=AsofJoin("k", "t", f"SELECT {totals} FROM joined"))


def queries(scale: float, is_wanted: Callable[[str], bool]) -> list[Query]:
    others = {"range-20k": range_join, "asof-2m": asof_join}
    return [join.query(scale) for join in EQUALITY_JOINS if is_wanted(join.name)] + [
        make(name, scale) for name, make in others.items() if is_wanted(name)
    ]
