import os
from collections import Counter

import pytest

from tests.join_fuzzer.cases import Peer, check, make_case

CASE_COUNT = 20_000 if os.environ.get("THRESHER_TEST_FULL") else 1000
SEEDS_PER_TEST = 250


@pytest.mark.parametrize("first_seed", range(0, CASE_COUNT, SEEDS_PER_TEST))
def test_random_joins_and_subqueries(first_seed):
    peer, verdicts = Peer(), Counter()
    for case in map(make_case, range(first_seed, first_seed + SEEDS_PER_TEST)):
        check(case)
        verdicts[peer.verdict(case)] += 1
    # DuckDB refuses a few queries and gets fewer wrong. More disputes would put the nested loops in doubt.
    assert verdicts["DuckDB agrees"] >= 0.9 * SEEDS_PER_TEST, verdicts
    assert verdicts["DuckDB differs from the nested loops"] <= 0.02 * SEEDS_PER_TEST, verdicts
