"""The queries of SQLite's sqllogictest suite give DuckDB's answers. Its own follow other arithmetic."""

import os
import re
from pathlib import Path

import pytest

from benchmarks.answers import difference

FILES = sorted((Path(__file__).resolve().parents[3] / "shared" / "data" / "sqllogictest").glob("*.test"))


STRIDE = 1 if os.environ.get("THRESHER_TEST_FULL") else 10


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_file(con, duck, path):
    records = re.findall(
        r"^(statement|query) (.*)\n((?:(?!----).+\n)+)", path.read_text(), flags=re.MULTILINE
    )
    assert sum(kind == "query" for kind, _, _ in records) > 500
    for number, (kind, options, sql) in enumerate(records):
        if kind == "query" and number % STRIDE == 0:
            expected, actual = duck.execute(sql).fetchall(), con.execute(sql).fetchall()
            # Those that are not marked for sorting have an ORDER BY that leaves no ties.
            assert actual == expected if "nosort" in options else not difference("", [], expected, actual), (
                sql
            )
        elif kind == "statement" and not sql.startswith("CREATE INDEX"):
            for connection in (con, duck):
                connection.execute(sql.replace(" PRIMARY KEY", ""))
