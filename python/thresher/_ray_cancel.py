"""How a driver stops its tasks: it marks them in the cluster's key-value store, and they look there.

`ray.cancel` aborts the driver's process if it meets a task at the moment that the task ends.
"""

from __future__ import annotations

import time
from collections import deque
from typing import Any

import ray
from ray.experimental import internal_kv

from thresher.errors import InterruptError

_NAMESPACE = "thresher.cancelled"
_SECONDS_BETWEEN_LOOKS = 0.25


class Marks:
    """The driver's side."""

    def __init__(self) -> None:
        self._marked: deque[ray.ObjectRef[Any]] = deque()

    def add(self, output: ray.ObjectRef[Any]) -> None:
        if not _has_ended(output):
            internal_kv._internal_kv_put(output.task_id().hex(), b"", namespace=_NAMESPACE)
            self._marked.append(output)

    def prune(self) -> None:
        """Removes those of tasks that have ended."""
        for _ in range(len(self._marked)):
            try:
                output = self._marked.popleft()
            except IndexError:  # Another thread prunes too.
                return
            if _has_ended(output):
                internal_kv._internal_kv_del(output.task_id().hex(), namespace=_NAMESPACE)
            else:
                self._marked.append(output)


class Watch:
    """The side of the task that makes it."""

    def __init__(self) -> None:
        self._key = ray.get_runtime_context().get_task_id() or ""
        self._next_look = 0.0

    def raise_if_cancelled(self) -> None:
        if time.monotonic() >= self._next_look:
            if internal_kv._internal_kv_exists(self._key, namespace=_NAMESPACE):
                raise InterruptError("The task was cancelled")
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS


def _has_ended(output: ray.ObjectRef[Any]) -> bool:
    return bool(ray.wait([output], timeout=0, fetch_local=False)[0])
