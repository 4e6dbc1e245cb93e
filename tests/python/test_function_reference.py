"""The function reference is current, and each example gives its result, here and in DuckDB."""

import runpy
from pathlib import Path

import pytest

REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "function_reference.py"))
ENTRIES = REFERENCE["read_entries"]()
ROWS = "(VALUES (1, 10), (2, 20), (2, 60)) t(x, y)"


def query_of(entry):
    if entry.section == "Windows":
        rows = f"(SELECT {entry.example} AS v, y FROM {ROWS})"
        return f"SELECT list(v ORDER BY y)::VARCHAR, typeof(first(v)) FROM {rows}"
    source = f"FROM {ROWS}" if entry.section == "Aggregates" else ""
    return f"SELECT v::VARCHAR, typeof(v) FROM (SELECT {entry.example} AS v {source})"


def test_the_page_is_current():
    written = REFERENCE["PAGE"].read_text(encoding="utf-8")
    assert written == REFERENCE["current_page"](), "run: python scripts/function_reference.py"


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_example(con, duck, entry):
    duck.execute("SET TimeZone = 'UTC'")
    for engine in (con, duck):
        engine.execute("CREATE OR REPLACE SEQUENCE ids")
        if entry.name == "currval":
            engine.execute("SELECT nextval('ids')").fetchall()
    [(text, sql_type)] = con.execute(query_of(entry)).fetchall()
    [(their_text, their_type)] = duck.execute(query_of(entry)).fetchall()
    assert ("NULL" if text is None else text) == entry.result
    assert text == their_text
    assert sql_type == ("VARCHAR" if entry.name == "union_tag" else their_type)
