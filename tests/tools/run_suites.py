"""Runs the conformance suites of SQLAlchemy, dbt and Ibis, or those that the arguments name.

Each suite's known_failures.txt lists the starts of tests' names, with the reasons. The run fails if
another test fails, or if under 95% pass. What the suite itself skips or expects to fail is counted apart.
"""

import os
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent


def installed(package):
    return Path(find_spec(package).submodule_search_locations[0])


def arguments_of(suite, scratch):
    if suite == "dbt":
        return ["-p", "dbt_profile", "--import-mode=importlib", installed("dbt.tests.adapter"), "."]
    if suite == "ibis":
        tests = installed("ibis") / "backends" / "tests"
        # The others compare SQL texts or signatures, or download data.
        left_out = [f"--ignore={tests / name}" for name in ("sql", "signature", "tpc", "test_examples.py")]
        return ["-p", "ibis_backend", "-m", "duckdb", tests, *left_out]
    return [f"--dburi=thresher:///{scratch}/suite.thresher", "."]


def run(suite):
    folder = HERE / f"{suite}_suite"
    lines = (folder / "known_failures.txt").read_text().splitlines()
    known = tuple(line.split()[0] for line in lines if line and not line.startswith("#"))
    with TemporaryDirectory() as scratch:
        report = Path(os.environ.get("REPORTS", scratch)) / f"{suite}.xml"
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--tb=no",
            "-p",
            "no:cacheprovider",
            "-c",
            "pytest.ini",
        ]
        command += [f"--junitxml={report}", *arguments_of(suite, scratch)]
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
        cases = list(ElementTree.parse(report).iter("testcase"))
    counts = Counter()
    for case in cases:
        name = f"{case.get('classname').rpartition('.')[2].partition('_thresher')[0]}::{case.get('name')}"
        if case.find("failure") is not None or case.find("error") is not None:
            counts["failed"] += 1
            if not name.startswith(known):
                counts["unexpected"] += 1
                print("Failed:", name)
        else:
            counts["passed" if case.find("skipped") is None else "skipped by the suite"] += 1
    share = counts["passed"] / max(1, counts["passed"] + counts["failed"])
    print(f"{suite}: {share:.1%} pass", dict(counts))
    return share >= 0.95 and not counts["unexpected"]


if __name__ == "__main__":
    results = [run(suite) for suite in sys.argv[1:] or ["sqlalchemy", "ibis", "dbt"]]
    sys.exit(not all(results))
