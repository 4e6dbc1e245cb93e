"""A web server's log of 10 million requests, whose pages and visitors are skewed, and sorts of it."""

import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.engines.duckdb import connect
from benchmarks.model import DATA, Query, building, quoted, sample

ROWS = 10_000_000
#: `skewed(salt, n)` is from 1 to n, and its frequency falls as 1 / rank.
TABLE = """
CREATE MACRO draw(i, salt) AS hash(i::VARCHAR || '/' || salt);
CREATE MACRO skewed(i, salt, n) AS pow(n, draw(i, salt) % 1000000007 / 1000000007)::BIGINT;
CREATE MACRO word(n) AS ['shop', 'news', 'search', 'video', 'account', 'blog', 'help'][(n % 7 + 1)::INTEGER];
CREATE VIEW hits AS
SELECT i AS id, TIMESTAMP '2024-01-01' + to_milliseconds(i * 250 + (draw(i, 1) % 5000)::BIGINT) AS seen,
    (draw(visitor, 2) >> 1)::BIGINT AS visitor, (skewed(visitor, 3, 230))::INTEGER AS region,
    'https://' || word(site) || site || '.example.com/' || word(page) || '/' || word(page // 7) || '-'
        || hex(draw(page, 4) % 100000000) AS url,
    CASE WHEN draw(i, 5) % 8 = 0 THEN word(phrase) || ' ' || word(phrase // 7) || ' ' || phrase
        ELSE '' END AS phrase,
    'Browser/' || skewed(visitor, 6, 300) || '.0 (System ' || visitor % 5 || ')' AS agent,
    [200, 200, 200, 200, 200, 304, 404, 500][(draw(i, 7) % 8 + 1)::INTEGER] AS status,
    skewed(i, 8, 5000000) AS bytes, draw(i, 9) % 1000000007 / 1e6 AS latency
FROM (SELECT i, skewed(i, 10, 3000000) AS visitor, skewed(i, 11, 5000000) AS page,
    skewed(page, 12, 20000) AS site, skewed(i, 13, 1000000) AS phrase FROM range({rows}) t(i))
"""


def top(keys: str, measure: str = "count(*)", where: str = "") -> str:
    return f"SELECT {keys}, {measure} AS n FROM hits {where} GROUP BY {keys} ORDER BY n DESC, {keys} LIMIT 10"


QUESTIONS = {
    "totals": "SELECT count(*) AS n, sum(bytes) AS sent, avg(latency) AS wait FROM hits WHERE status <> 200",
    "distinct-visitors": "SELECT count(DISTINCT visitor) AS n FROM hits",
    "distinct-urls": "SELECT count(DISTINCT url) AS n FROM hits",
    "distinct-by-region": top("region", "count(DISTINCT visitor)"),
    "distinct-mixed": """SELECT region, count(*) AS n, sum(bytes) AS sent, count(DISTINCT visitor) AS visitors
        FROM hits GROUP BY region ORDER BY n DESC, region LIMIT 10""",
    "top-visitors": top("visitor"),
    "top-urls": top("url"),
    "top-phrases": top("phrase", where="WHERE phrase <> ''"),
    "top-pairs": top("visitor, url", "sum(bytes)"),
    "top-agents": top("agent, status"),
    "like-count": "SELECT count(*) AS n FROM hits WHERE url LIKE '%video/blog%'",
    "like-group": top(
        "phrase", "count(DISTINCT visitor)", "WHERE url LIKE '%shop%' AND url NOT LIKE '%.com/help%'"
    ),
    "like-rows": "SELECT * FROM hits WHERE url LIKE '%news%' ORDER BY latency, id LIMIT 10",
    "regex-hosts": """SELECT host, count(*) AS n, avg(length(url)) AS size
        FROM (SELECT regexp_replace(url, '^https?://([^/]+)/.*$', '\\1') AS host, url FROM hits) AS t
        GROUP BY host ORDER BY n DESC, host LIMIT 10""",
    "by-minute": """SELECT date_trunc('minute', seen) AS slot, count(*) AS n FROM hits
        WHERE seen >= TIMESTAMP '2024-01-02 00:00:00' GROUP BY slot ORDER BY n DESC, slot LIMIT 10""",
    "point": "SELECT id, url FROM hits WHERE bytes = 1234567 ORDER BY id",
}
#: Rows that tie are alike, so that any sample can be compared.
SORTS = {
    "integer": "SELECT visitor FROM hits ORDER BY visitor",
    "double": "SELECT latency FROM hits ORDER BY latency DESC",
    "nearly-sorted": "SELECT seen, id FROM hits ORDER BY seen, id",
    "string": "SELECT url FROM hits ORDER BY url",
    "columns": "SELECT region, agent, bytes FROM hits ORDER BY region, agent DESC, bytes",
    "wide": "SELECT * FROM hits ORDER BY latency, id",
}


def tables(scale: float) -> dict[str, Path]:
    folder = DATA / "weblog" / f"sf{scale:g}"
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        with building(folder) as partial:
            connection = connect().execute(TABLE.format(rows=round(ROWS * scale)))
            connection.execute(f"COPY (FROM hits) TO {quoted(partial / 'hits.parquet')}")
    return {"hits": folder / "hits.parquet"}


def queries(scale: float, is_wanted: Callable[[str], bool]) -> list[Query]:
    return [Query(name, sql, tables(scale)) for name, sql in QUESTIONS.items() if is_wanted(name)]


def sorts(scale: float, is_wanted: Callable[[str], bool]) -> list[Query]:
    return [
        Query(name, sql, tables(scale), is_loaded=True, digest=sample)
        for name, sql in SORTS.items()
        if is_wanted(name)
    ]
