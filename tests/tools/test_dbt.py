"""The example project, as its user runs it. dbt's own suite is in dbt_suite."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import thresher as th


def test_the_shop_builds_twice(tmp_path):
    project = shutil.copytree(Path(__file__).parents[2] / "examples" / "dbt", tmp_path / "shop")

    def dbt(*arguments):
        command = [Path(sys.executable).with_name("dbt"), *arguments]
        done = subprocess.run(
            command, cwd=project, env=os.environ | {"DO_NOT_TRACK": "1"}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    for month in (0, 1):
        dbt("run-operation", "generate", "--args", f"month: {month}")
        dbt("build")
    dbt("docs", "generate")

    with th.connect(project / "shop.thresher", read_only=True) as con:
        assert con.sql("SELECT count(*), count(DISTINCT order_id) FROM sales").fetchall() == [
            (20_000, 20_000)
        ]
        assert con.sql("SELECT count(*), count(dbt_valid_to) FROM customer_history").fetchall() == [
            (1100, 100)
        ]
        totals = [
            f"SELECT sum(revenue) FROM {name}"
            for name in ("sales", "customer_value", f"'{project}/daily_revenue.parquet'")
        ]
        assert len(con.sql(" UNION ".join(totals)).fetchall()) == 1
    catalog = json.loads((project / "target" / "catalog.json").read_text())
    assert catalog["nodes"]["model.shop.sales"]["columns"]["revenue"]["type"] == "DECIMAL(9,2)"
