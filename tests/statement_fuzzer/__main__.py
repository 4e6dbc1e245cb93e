"""python -m tests.statement_fuzzer: check a range of seeds. A failure prints its script."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from .cases import check_against_peer, check_sessions

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=200, help="how many seeds")
parser.add_argument(
    "--file", action="store_true", help="keep the tables in a file, and reopen it now and then"
)
options = parser.parse_args()
outcomes = Counter()
for seed in range(options.first, options.first + options.count):
    for check in [check_against_peer, check_sessions]:
        with TemporaryDirectory() as folder:
            try:
                outcomes += check(seed, Path(folder, "fuzz.thresher") if options.file else None)
            except Exception as failure:
                print(f"Seed {seed} failed: {type(failure).__name__}: {failure}", flush=True)
                outcomes["failed"] += 1
for outcome, count in outcomes.most_common():
    print(count, outcome)
sys.exit(outcomes["failed"] > 0)
