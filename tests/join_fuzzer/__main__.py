"""python -m tests.join_fuzzer: check a range of seeds, or write them as SQL test scripts."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from .cases import Peer, check, make_case


def write_scripts(cases, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for case in cases:
        (folder / f"seed_{case.seed}.test").write_text(case.script())


def check_all(cases, peer):
    verdicts = Counter()
    for case in cases:
        try:
            check(case)
            verdicts[f"passed; {peer.verdict(case)}" if peer else "passed"] += 1
        except AssertionError as failure:
            print(f"Seed {case.seed} failed: {failure}", flush=True)
            verdicts["failed"] += 1
    for verdict, count in verdicts.most_common():
        print(count, verdict)
    return verdicts["failed"] == 0


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=1000, help="how many seeds")
parser.add_argument("--write", type=Path, metavar="FOLDER", help="write scripts for `sqllogictest --once`")
parser.add_argument("--no-peer", action="store_true", help="check against the nested loops alone")
parser.add_argument("--spill", action="store_true", help="force spilling in every case, not in a third")
options = parser.parse_args()
forced = ["SET debug_spill = true"] * options.spill
chosen = (make_case(seed, forced) for seed in range(options.first, options.first + options.count))
if options.write:
    write_scripts(chosen, options.write)
elif not check_all(chosen, None if options.no_peer else Peer()):
    sys.exit(1)
