"""A plugin of pytest that runs the tests in Ibis's wheel on our backend, with generated data.

Ibis knows only its own backends' names. Ours takes the place of DuckDB, whose compiler it has, and so the
tests that are expected to fail with that compiler are expected to fail here.
"""

from pathlib import Path

import ibis
import pytest
from ibis.backends import conftest
from ibis.backends.tests import data
from ibis.backends.tests.base import BackendTest

from thresher.integrations.ibis import Backend

DATA = Path(__file__).with_name("data.sql").read_text()
#: These find a backend by its name, so they would test DuckDB's.
BY_NAME = ("test_has_operation_no_builtins", "test_set_backend_name")


class TestConf(BackendTest):
    supports_map = True
    stateful = False
    deps = ("thresher",)

    @classmethod
    def name(cls):
        return "duckdb"

    @staticmethod
    def connect(*, tmpdir, worker_id, **options):
        return ibis.thresher.connect(**options)

    def _load_data(self, **_):
        self.connection.raw_sql(DATA)
        for name, rows in [("array_types", data.array_types), ("win", data.win), ("topk", data.topk)]:
            self.connection.create_table(name, rows)
        texts = [None if not isinstance(text, str) else text for text in data.json_types.js]
        self.connection.raw_sql(
            "CREATE TABLE json_t AS SELECT unnest(range(1, len($1) + 1)) AS rowid, unnest($1)::JSON AS js",
            [texts],
        )


def generate_files(folder):
    backend = ibis.thresher.connect()
    backend.raw_sql(DATA)
    for kind in ("csv", "parquet"):
        (folder / kind).mkdir()
        for name in conftest.TEST_TABLES:
            backend.raw_sql(f"COPY {name} TO '{folder}/{kind}/{name}.{kind}'")
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef, request):
    if fixturedef.argname == "data_dir":
        fixturedef.func = lambda: generate_files(request.getfixturevalue("tmp_path_factory").mktemp("data"))


def pytest_configure(config):
    conftest._get_backend_conf = lambda name: TestConf
    conftest._get_backend_cls = lambda name: Backend
    # An expression without a table would otherwise run on DuckDB.
    ibis.options.default_backend = ibis.thresher.connect()


def pytest_collection_modifyitems(items):
    """Keeps the tests that are run for each backend. The others are of DuckDB itself."""
    items[:] = [
        item
        for item in items
        if item.get_closest_marker("duckdb")
        and "duckdb" in item.name.partition("[")[2]
        and not item.name.startswith(BY_NAME)
    ]
