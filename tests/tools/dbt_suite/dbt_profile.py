"""A plugin of pytest that points the tests of dbt-tests-adapter at a database file."""

import os

import pytest
from dbt.tests.fixtures.project import *  # noqa: F403

os.environ["DO_NOT_TRACK"] = "1"
os.environ["DBT_SEND_ANONYMOUS_USAGE_STATS"] = "false"


@pytest.fixture(scope="class")
def dbt_profile_target(tmp_path_factory):
    return {
        "type": "thresher",
        "threads": 4,
        "path": str(tmp_path_factory.mktemp("database") / "dbt.thresher"),
    }


@pytest.fixture(scope="class")
def logs_dir(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DBT_LOG_PATH", str(folder := tmp_path_factory.mktemp("logs")))
        yield str(folder)


def pytest_collection_modifyitems(items):
    adapted = {item.cls.__name__ for item in items if item.path.name == "test_adapted.py"}
    items[:] = [
        item
        for item in items
        if item.path.name == "test_adapted.py" or getattr(item.cls, "__name__", "") not in adapted
    ]
