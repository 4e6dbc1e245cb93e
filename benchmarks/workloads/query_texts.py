"""The queries of the TPC benchmarks, which DuckDB's extensions have."""

import json
import subprocess
from functools import cache

from benchmarks.environments import python_with

#: An extension loads only into the DuckDB of its own version.
PACKAGES = ["duckdb==1.5.5", "duckdb-extension-tpch==1.5.5", "duckdb-extension-tpcds==1.5.5"]
PRINT_QUERIES = """
import duckdb, json, pathlib, duckdb_extension_{0} as package
connection = duckdb.connect(config=dict(autoinstall_known_extensions=False))
connection.load_extension(str(next(pathlib.Path(package.__path__[0]).rglob("{0}.duckdb_extension"))))
print(json.dumps(connection.execute("SELECT query_nr, query FROM {0}_queries()").fetchall()))
"""


@cache
def query_texts(benchmark: str) -> dict[int, str]:
    """Of "tpch" or "tpcds", by number, with the parameter values that the specification validates with."""
    python = python_with("tpc-queries", PACKAGES)
    listed = json.loads(subprocess.check_output([python, "-c", PRINT_QUERIES.format(benchmark)]))
    return {number: text.strip().removesuffix(";") for number, text in listed}
