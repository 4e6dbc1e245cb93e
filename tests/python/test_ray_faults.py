"""Workers die, nodes are lost, queries fail and users cancel."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet
import pytest

import thresher
from benchmarks.model import ROOT

COUNT = 1_000_000
#: `watch` is called after the shuffle, whose blocks are too large for Ray to keep at the driver.
SHUFFLED = "SELECT watch(a.i + b.i) AS n FROM t a FULL JOIN t b ON a.k = b.k"
TOTAL = [(COUNT, COUNT * (COUNT - 1))]


@pytest.fixture
def table(remote, tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "t.parquet"
    thresher.sql(f"SELECT i, md5(i::VARCHAR) AS k FROM range({COUNT}) r(i)").write_parquet(path)
    remote.execute(f"CREATE VIEW t AS FROM '{path}'")
    return remote


def watch_with(connection, action):
    """Registers a function that gives its argument back, after calling `action`."""

    @thresher.udf(return_type=int)
    def watch(values):
        action()
        return values

    connection.register_function(watch)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def pausing(folder):
    """An action that leaves its process's number in the folder, and waits for a file named `go` there."""

    def pause():
        (folder / f"{os.getpid()}.pid").touch()
        while not (folder / "go").exists():
            time.sleep(0.01)

    return pause


def dying_once(once):
    """An action that kills the first worker to call it 20 times, and leaves the file `once`."""
    calls = []

    def die_once():
        calls.append(1)
        if len(calls) == 20 and not once.exists():
            once.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    return die_once


def paused(folder):
    return [int(path.stem) for path in folder.glob("*.pid")]


def stored_bytes():
    import ray

    return ray.cluster_resources()["object_store_memory"] - ray.available_resources()["object_store_memory"]


def test_a_killed_worker_and_a_lost_node_in_the_middle_of_a_shuffle(cluster, table, tmp_path):
    watch_with(table, pausing(tmp_path))
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(lambda: table.execute(f"SELECT count(n), sum(n) FROM ({SHUFFLED})").fetchall())
        try:
            wait_until(lambda: len(paused(tmp_path)) == 2)
            os.kill(paused(tmp_path)[0], signal.SIGKILL)
            cluster.kill_last_node()
            cluster.add_node()
        finally:
            (tmp_path / "go").touch()
        assert rows.result() == TOTAL
    assert len(paused(tmp_path)) > 2


def test_a_write_whose_worker_dies_has_each_row_once(table, tmp_path, tmp_path_factory):
    once = tmp_path_factory.mktemp("marks") / "died"
    watch_with(table, dying_once(once))
    table.execute(f"COPY ({SHUFFLED}) TO '{tmp_path}/out' (FORMAT parquet, ROW_GROUP_SIZE 10000)")
    assert once.exists()
    *files, folder = sorted(path.name for path in tmp_path.rglob("*"))
    assert (files, folder) == ([f"data_{task:06}.parquet" for task in range(len(files))], "out")
    assert sorted(pyarrow.parquet.read_table(tmp_path / "out")["n"].to_pylist()) == list(
        range(0, 2 * COUNT, 2)
    )


def test_a_task_that_always_dies_is_given_up(table, tmp_path):
    def die():
        (tmp_path / f"{os.getpid()}.pid").touch()
        os.kill(os.getpid(), signal.SIGKILL)

    watch_with(table, die)
    with pytest.raises(thresher.ClusterError, match="failed 4 times"):
        table.sql("SELECT watch(i) FROM t WHERE i = 5").write_parquet(tmp_path / "out")
    assert len(paused(tmp_path)) == 4
    assert sorted(tmp_path.iterdir()) == sorted(tmp_path.glob("*.pid"))
    assert table.execute("SELECT count(k) FROM t").fetchall() == [(COUNT,)]


def test_a_task_that_ray_would_repeat_for_ever_is_given_up(cluster, tmp_path):
    """As Ray repeats one that its memory monitor kills, whatever `max_retries` says."""
    import ray

    from thresher import _ray_worker

    @ray.remote(max_retries=-1)
    def task():
        (tmp_path / f"{os.getpid()}.pid").touch()
        if len(list(tmp_path.iterdir())) <= 4:
            os.kill(os.getpid(), signal.SIGKILL)
        return _ray_worker.run(1, b"", ".", [])

    [refusal] = ray.get(task.remote())
    assert "failed 4 times" in refusal and "memory_limit" in refusal


@pytest.mark.parametrize("expression", ["k::INTEGER", "(i + 1) * 9223372036854775807", "error('no ' || i)"])
def test_a_users_error_is_the_local_one(con, table, expression):
    con.register("t", table.table("t").to_arrow())
    errors = []
    for connection in (con, table):
        with pytest.raises(thresher.Error) as raised:
            connection.execute(f"SELECT max({expression}) FROM t WHERE i = 777777")
        errors.append((raised.type, str(raised.value)))
    assert errors[0] == errors[1]


def test_a_functions_exception_arrives_and_is_not_retried(table, tmp_path):
    def refuse():
        (tmp_path / str(time.time_ns())).touch()
        raise KeyError("no such thing")

    watch_with(table, refuse)
    with pytest.raises(KeyError, match=r"(?s)no such thing.*in refuse"):
        table.execute("SELECT watch(i) FROM t WHERE i = 5")
    assert len(list(tmp_path.iterdir())) == 1


def test_cancelling_stops_the_tasks_and_frees_their_objects(table, tmp_path):
    import ray

    def dawdle():
        (tmp_path / f"{os.getpid()}.pid").touch()
        time.sleep(5)

    watch_with(table, dawdle)
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(table.execute, f"SELECT sum(n) FROM ({SHUFFLED})")
        wait_until(lambda: paused(tmp_path) and stored_bytes() > 10e6)
        table.interrupt()
        with pytest.raises(thresher.InterruptError):
            rows.result()
    wait_until(lambda: ray.available_resources().get("CPU") == 2 and stored_bytes() < 1e6)


def test_tasks_that_fail_together_leave_the_driver_alive(remote):
    remote.execute("CREATE TABLE few AS SELECT 'x' || i AS s FROM range(5000) r(i)")
    for _ in range(200):
        with pytest.raises(thresher.ConversionError):
            remote.execute("SELECT sum(s::INTEGER) FROM few")


@pytest.mark.parametrize("format", ["delta", "iceberg"])
def test_a_lake_write_whose_worker_dies_commits_once(table, tmp_path, format):
    once = tmp_path / "died"
    watch_with(table, dying_once(once))
    table.execute(f"COPY (SELECT watch(i) AS n FROM t) TO '{tmp_path}/out' (FORMAT {format})")
    assert once.exists()
    assert table.execute(f"SELECT count(n), 2 * sum(n) FROM '{tmp_path}/out'").fetchall() == TOTAL
    assert len(table.execute(f"FROM {format}_snapshots('{tmp_path}/out')").fetchall()) == 1


@pytest.mark.skipif(not os.environ.get("THRESHER_TEST_FULL"), reason="starts a cluster of its own")
def test_lake_tables_on_nodes_that_share_no_disk():
    namespaces = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]
    script = Path(__file__).with_name("ray_namespaces.py")
    subprocess.run(
        [*namespaces, sys.executable, script],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        check=True,
        timeout=600,
    )
