"""Run the queries in examples/queries on a folder of TPC-H Parquet files: tpch_demo.py FOLDER."""

import sys
import time
from pathlib import Path

import thresher


def main(folder: Path) -> None:
    con = thresher.connect()
    for file in folder.glob("*.parquet"):
        con.read_parquet(file).create_view(file.stem)

    for file in sorted((Path(__file__).parent / "queries").glob("*.sql")):
        sql = file.read_text()
        start = time.perf_counter()
        rows = con.sql(sql).collect()
        milliseconds = (time.perf_counter() - start) * 1000
        print(f"\n{sql}")
        rows.show(100)
        print(f"in {milliseconds:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
