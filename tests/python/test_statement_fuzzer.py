import os
from collections import Counter

import pytest

from tests.statement_fuzzer.cases import check_against_peer, check_sessions

CASE_COUNT = 2000 if os.environ.get("THRESHER_TEST_FULL") else 40
SEEDS_PER_TEST = 20
FIRST_SEEDS = range(0, CASE_COUNT, SEEDS_PER_TEST)


def outcomes_of(check, first_seed):
    return sum(map(check, range(first_seed, first_seed + SEEDS_PER_TEST)), Counter())


@pytest.mark.parametrize("first_seed", FIRST_SEEDS)
def test_random_statements_agree_with_duckdb(first_seed):
    outcomes = outcomes_of(check_against_peer, first_seed)
    assert outcomes["done"] > outcomes["constraint"] > 5 * outcomes["skipped"], outcomes


@pytest.mark.parametrize("first_seed", FIRST_SEEDS)
def test_interleaved_transactions_keep_the_keys(first_seed):
    outcomes = outcomes_of(check_sessions, first_seed)
    assert outcomes["commit"] > outcomes["conflict"] > 0, outcomes


@pytest.mark.parametrize("check", [check_against_peer, check_sessions])
def test_the_same_in_a_file(check, tmp_path):
    outcomes = sum((check(seed, tmp_path / f"{seed}.thresher") for seed in range(CASE_COUNT // 4)), Counter())
    assert outcomes["done"] + outcomes["commit"] > CASE_COUNT, outcomes
