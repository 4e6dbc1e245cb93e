"""A Ray cluster of several nodes on loopback, which contacts nothing outside the machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

#: Ray reads some of these when it is imported.
ON_LOOPBACK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Or the head reports that it sends no statistics.
    "RAY_USAGE_STATS_REPORT_URL": "",
    # Or a process finds its own address by a route to a public one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "AWS_EC2_METADATA_DISABLED": "true",
}
#: A dead node is noticed within seconds.
QUICK_TO_NOTICE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}


class LocalRay:
    """Nodes of one CPU each. The first is the head."""

    def __init__(self, node_bytes: int) -> None:
        from ray._private import ray_constants
        from ray.cluster_utils import Cluster

        if ray_constants.ENABLE_RAY_CLUSTER:
            raise RuntimeError("Ray was imported before it was told to stay on loopback")
        self._node: dict[str, Any] = {
            "num_cpus": 1,
            "memory": node_bytes // 3 * 2,
            "object_store_memory": node_bytes // 3,
            "node_ip_address": "127.0.0.1",
        }
        head = {"include_dashboard": False, "_system_config": QUICK_TO_NOTICE}
        self._cluster = Cluster(initialize_head=True, head_node_args=self._node | head)
        self.address: str = self._cluster.address
        self._others: list[Any] = []

    def add_node(self, **options: Any) -> None:
        self._others.append(self._cluster.add_node(**self._node | options))

    def kill_last_node(self) -> None:
        self._cluster.remove_node(self._others.pop(), allow_graceful=False)

    def stop(self) -> None:
        import ray

        ray.shutdown()
        self._cluster.shutdown()


@contextmanager
def settings() -> Iterator[None]:
    """Meanwhile this process's environment, and so that of its children, keeps Ray from reaching outside."""
    with (
        TemporaryDirectory(prefix="ray") as home,
        patch.dict(os.environ, ON_LOOPBACK, HOME=home, RAY_TMPDIR=home),
    ):
        # Without this file, the head asks the clouds' metadata addresses where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        yield


@contextmanager
def running(nodes: int = 2, node_bytes: int = 3 << 30) -> Iterator[LocalRay]:
    with settings():
        cluster = LocalRay(node_bytes)
        try:
            for _ in range(nodes - 1):
                cluster.add_node()
            yield cluster
        finally:
            cluster.stop()
