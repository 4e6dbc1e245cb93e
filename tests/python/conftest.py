import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import thresher


@pytest.fixture
def con():
    with thresher.connect(threads=2) as connection:
        yield connection


@pytest.fixture
def duck():
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        yield connection


@pytest.fixture
def shell():
    """Runs the installed shell with the given arguments."""

    def run(*arguments, stdin=""):
        command = [Path(sys.executable).with_name("thresher"), *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)

    return run
