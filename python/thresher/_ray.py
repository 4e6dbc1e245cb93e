"""Ray, as the cluster that the engine's stages run on. This is the driver's side."""

from __future__ import annotations

import functools
import os
import pickle
from typing import Any

from thresher import _engine, _udf_threads
from thresher.errors import ClusterError, InvalidInputError

try:
    import ray
    from ray import cloudpickle, exceptions

    from thresher._ray_cancel import CancellationFlags
    from thresher._ray_worker import MAX_RETRIES
except ImportError as error:
    raise ClusterError(
        f'runner="ray" needs Ray ({error}). Install it with: pip install "thresher[ray]"'
    ) from None

#: Ray abandons a transfer when `get` times out, so this is longer than any block takes to arrive.
_TRANSFER_SECONDS = 60
_WORKER_FAILURES = (
    exceptions.WorkerCrashedError,
    exceptions.NodeDiedError,
    exceptions.LocalRayletDiedError,
    exceptions.OutOfMemoryError,
)
_HOW_TO_START = (
    "Thresher joins a Ray cluster, but never starts one. Start one with `ray start --head` "
    'and pass its address as address="host:port", or call ray.init() first'
)

#: For each address that this process has connected to, the cluster's address as Ray reports it.
_cluster_addresses: dict[str, str] = {}


class RayCluster:
    """The engine calls these methods, from any thread. `cluster/cluster.h` has their contracts."""

    def __init__(self, address: str | None) -> None:
        _connect(address or "auto")
        self._job = _current_job()
        self._cancelled = CancellationFlags()
        self._functions: dict[str, ray.ObjectRef[bytes]] = {}

    def nodes(self) -> list[tuple[float, float, int]]:
        self._check_connected()
        self._cancelled.prune()
        resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        return [(each.get("CPU", 0), each.get("GPU", 0), int(each.get("memory", 0))) for each in resources]

    def put(self, block: memoryview) -> ray.ObjectRef[Any]:
        self._check_connected()
        try:
            return ray.put(pickle.PickleBuffer(block))
        except exceptions.RayError as error:
            raise ClusterError(f"Ray cannot store a table: {error}") from None

    def submit(
        self,
        spec: bytes,
        inputs: list[ray.ObjectRef[Any]],
        functions: list[str],
        output_count: int,
        resources: tuple[float, float, int],
        is_repeatable: bool,
    ) -> list[ray.ObjectRef[Any]]:
        self._check_connected()
        task = _task_with(*resources, output_count, is_repeatable)
        definitions = [self._shared_function(name) for name in functions]
        outputs = task.remote(_engine.build, output_count, spec, os.getcwd(), definitions, *inputs)  # noqa: PTH109
        return list(outputs) if output_count > 1 else [outputs]

    def get(self, output: ray.ObjectRef[Any], seconds: float) -> memoryview | tuple[str, bool] | None:
        """The output; None on a timeout; or, if a worker failed, its message and whether data was lost."""
        self._check_connected()
        try:
            if not ray.wait([output], timeout=seconds, fetch_local=False)[0]:
                return None
            value = ray.get(output, timeout=_TRANSFER_SECONDS)
        except exceptions.GetTimeoutError:
            return None
        except exceptions.RayError as error:
            # A task raises nothing of its own, so what it does raise is about its inputs.
            cause = error.cause if isinstance(error, exceptions.RayTaskError) else error
            if not isinstance(cause, (exceptions.ObjectLostError, *_WORKER_FAILURES)):
                raise ClusterError(f"Ray failed: {cause}") from None
            return str(cause), cause is not error or isinstance(cause, exceptions.ObjectLostError)
        if isinstance(value, str):
            raise ClusterError(value)
        if isinstance(value, list):
            raise cloudpickle.loads(value[0])
        return memoryview(value)

    def cancel(self, output: ray.ObjectRef[Any]) -> None:
        if _current_job() == self._job:
            self._cancelled.add(output)

    def _check_connected(self) -> None:
        """Raises if Ray has been shut down, since the next call into Ray would start a new cluster."""
        if _current_job() != self._job:
            raise ClusterError("Ray has been shut down since this connection was made")

    def _shared_function(self, name: str) -> ray.ObjectRef[bytes]:
        """Puts a function in the object store only once, since it may capture a whole model."""
        if name not in self._functions:
            definition = _udf_threads.definitions[name]
            try:
                pickled = cloudpickle.dumps(definition)
            except Exception as error:
                raise InvalidInputError(
                    f"{definition.name} cannot be sent to the cluster: {error}"
                ) from error
            kept = {
                each: ref for each, ref in self._functions.copy().items() if each in _udf_threads.definitions
            }
            self._functions = {**kept, name: ray.put(pickled)}
        return self._functions[name]


def _current_job() -> tuple[str, str] | None:
    if not ray.is_initialized():
        return None
    context = ray.get_runtime_context()
    return context.get_node_id(), context.get_job_id()


def _connect(address: str) -> None:
    if ray.is_initialized():
        current = ray.get_runtime_context().gcs_address
        if address != "auto" and _cluster_addresses.get(address, address) != current:
            raise ClusterError(f"Cannot join {address}: this process is part of the Ray cluster at {current}")
        return
    if (os.environ.get("RAY_ADDRESS") if address == "auto" else address) == "local":
        raise ClusterError(f'The address "local" would start a cluster. {_HOW_TO_START}')
    try:
        ray.init(address=address)
    except exceptions.AuthenticationError as error:
        raise ClusterError(f"Cannot join the Ray cluster: {error}") from None
    except (ConnectionError, ValueError) as error:
        place = "" if address == "auto" else f" at {address}"
        raise ClusterError(f"No Ray cluster was found{place}. {_HOW_TO_START}") from error
    _cluster_addresses[address] = ray.get_runtime_context().gcs_address


@functools.lru_cache(maxsize=256)
def _task_with(cpus: float, gpus: float, memory: int, output_count: int, is_repeatable: bool) -> Any:
    retries = MAX_RETRIES if is_repeatable else 0
    return _task(gpus).options(num_cpus=cpus, memory=memory, num_returns=output_count, max_retries=retries)


@functools.cache
def _task(gpus: float) -> Any:
    # A local function is pickled by value, so it runs even where Thresher is missing or of another version.
    def thresher_task(build: str, output_count: int, *arguments: Any) -> Any:
        import socket

        try:
            from thresher import _engine

            found = f"Thresher {getattr(_engine, 'build', _engine.version)}"
        except ImportError as error:
            found = f"no Thresher that it can load ({error})"
        if found == f"Thresher {build}":
            from thresher._ray_worker import run

            outputs: list[object] = run(output_count, *arguments)
        else:
            refusal = f"The node {socket.gethostname()} has {found}, but the driver has Thresher {build}."
            outputs = [f"{refusal} Install the same on every node"] * output_count
        return outputs if output_count > 1 else outputs[0]

    # By default Ray fills the nearest node first, and a stage may queue there while others are idle.
    # It ends a worker after a GPU task only if `num_gpus` is given here, and not in `options`. A worker that
    # lived on would keep memory on a device that Ray has given to another, and stay bound to that device.
    return ray.remote(scheduling_strategy="SPREAD", num_gpus=gpus)(thresher_task)
