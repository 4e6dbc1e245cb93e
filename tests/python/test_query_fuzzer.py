import os
from collections import Counter

import pytest

from tests.query_fuzzer.cases import make_case
from tests.query_fuzzer.check import AGREES, Peer, check

CASE_COUNT = 50_000 if os.environ.get("THRESHER_TEST_FULL") else 500
SEEDS_PER_TEST = 250


@pytest.mark.parametrize("first_seed", range(0, CASE_COUNT, SEEDS_PER_TEST))
def test_random_queries(first_seed):
    peer = Peer()
    verdicts = Counter(
        check(make_case(seed), peer) for seed in range(first_seed, first_seed + SEEDS_PER_TEST)
    )
    # The others overflow, or DuckDB refuses them. Many of those would leave little that is compared.
    assert verdicts[AGREES] >= 0.85 * SEEDS_PER_TEST, verdicts
