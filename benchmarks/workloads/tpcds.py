"""The 99 queries of TPC-DS, on the Parquet files of `tpcgen-cli`."""

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.model import DATA, Query, building
from benchmarks.workloads.query_texts import query_texts


def generate(scale: float) -> Path:
    """The folder with a `<table>.parquet` for each table."""
    folder = DATA / "tpcds" / f"sf{scale:g}"
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        with building(folder) as partial:
            generator = Path(sys.executable).with_name("tpcgen-cli")
            subprocess.run(
                [generator, "tpcds", "parquet", "--quiet", "-s", f"{scale:g}", "-o", partial], check=True
            )
    return folder


def queries(scale: float, is_wanted: Callable[[str], bool]) -> list[Query]:
    def files_of(sql: str) -> dict[str, Path]:
        files = sorted(generate(scale).glob("*.parquet"))
        return {path.stem: path for path in files if re.search(rf"\b{path.stem}\b", sql)}

    texts = {f"q{number}": sql for number, sql in query_texts("tpcds").items()}
    return [Query(name, sql, files_of(sql)) for name, sql in texts.items() if is_wanted(name)]
