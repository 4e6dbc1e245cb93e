"""Run the queries in examples/queries on a folder of TPC-H Parquet files: tpch_demo.py FOLDER."""

import sys
import time
from pathlib import Path
from typing import Any

import thresher


def print_table(columns: list[str], rows: list[tuple[Any, ...]]) -> None:
    lines = [columns, *([str(value) for value in row] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for cells in lines:
        print("  ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True)))


def main(folder: Path) -> None:
    con = thresher.connect()
    for file in folder.glob("*.parquet"):
        name, path = file.stem.replace('"', '""'), str(file).replace("'", "''")
        con.execute(f"""CREATE VIEW "{name}" AS SELECT * FROM '{path}'""")

    for file in sorted((Path(__file__).parent / "queries").glob("*.sql")):
        sql = file.read_text()
        start = time.perf_counter()
        result = con.execute(sql)
        rows = result.fetchall()
        milliseconds = (time.perf_counter() - start) * 1000
        print(f"\n{sql}")
        print_table(result.columns, rows)
        print(f"{len(rows)} rows in {milliseconds:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
