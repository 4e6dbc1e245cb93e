"""Lake tables on a Ray cluster whose nodes share only a network and an S3 server.

Run it in new network, mount and process namespaces, as test_ray_faults.py does. There is then no route out,
and everything that it starts ends with it.
"""

import json
import os
import secrets
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import local_ray, local_s3
from benchmarks.model import BUCKET

HEAD = "10.77.0.1"
COUNT = 600_000
STORE_BYTES = 200 << 20


def run(command):
    subprocess.run(command, shell=True, check=True)


def start_node(number):
    """A process that takes its node with it when it is killed."""
    namespaces = ["unshare", "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    node = subprocess.Popen([*namespaces, sys.executable, __file__, f"10.77.0.{number}"], **pipes)
    node.stdout.readline()
    run(f"ip link add node{number} master cluster up type veth peer name eth0 netns {node.pid}")
    node.stdin.close()
    node.stdout.readline()
    return node


def be_node(address):
    for folder in ("/tmp", "/dev/shm"):
        run(f"mount -t tmpfs private {folder}")
    print("wants a network", flush=True)
    sys.stdin.read()
    run(f"ip link set lo up && ip address add {address}/24 dev eth0 && ip link set eth0 up")
    with local_ray.settings():
        from ray._private.node import Node
        from ray._private.parameter import RayParams

        # This is what `ray start --address` does. It refuses the setting that keeps Ray from looking outside.
        parameters = {"num_cpus": 1, "object_store_memory": STORE_BYTES, "memory": 1 << 30}
        node = Node(RayParams(gcs_address=f"{HEAD}:6379", node_ip_address=address, **parameters), head=False)
        print("has joined as", node.node_id, flush=True)
        time.sleep(3600)


def write_and_read(s3, nodes, format):
    import thresher

    marks = f"{BUCKET}/{format}-marks"
    files = s3.file_system()

    @thresher.udf(return_type=int)
    def watch(values):
        """Leaves its node's address on the store, and waits for the word to go on."""
        import ray

        store = s3.file_system()
        store.open_output_stream(f"{marks}/{ray.util.get_node_ip_address()}").close()
        while not store.get_file_info(f"{marks}/go").is_file:
            time.sleep(0.1)
        return values

    con = thresher.connect(runner="ray")
    con.register_function(watch)
    con.execute(f"SET debug_task_rows = 50000; ATTACH 's3://{BUCKET}/{format}' AS lake (TYPE {format})")
    con.execute(
        f"CREATE TABLE lake.t PARTITIONED BY (part) AS SELECT i, i % 3 AS part FROM range({COUNT}) r(i)"
    )
    con.execute("DELETE FROM lake.t WHERE i % 10 = 0")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(con.execute, "CREATE TABLE lake.u AS SELECT watch(i) AS i FROM lake.t")
        while not writing.done() and not all(
            files.get_file_info(f"{marks}/10.77.0.{n}").is_file for n in nodes
        ):
            time.sleep(0.1)
        nodes.pop(min(nodes)).kill()
        files.open_output_stream(f"{marks}/go").close()
        writing.result()
    kept = [i for i in range(COUNT) if i % 10]
    assert con.execute("SELECT count(i), sum(i) FROM lake.u").fetchall() == [(len(kept), sum(kept))]
    assert len(con.execute(f"FROM {format}_snapshots('lake.u')").fetchall()) == 1


def main():
    run(f"ip link set lo up && ip link add cluster up type bridge && ip address add {HEAD}/24 dev cluster")
    os.environ.update(no_proxy="*", RAY_AUTH_TOKEN=secrets.token_hex(32))
    with local_ray.settings(), local_s3.running(HEAD) as s3:
        import ray

        head = [f"--node-ip-address={HEAD}", "--num-cpus=0", f"--object-store-memory={STORE_BYTES}"]
        head += ["--include-dashboard=false", f"--system-config={json.dumps(local_ray.QUICK_TO_NOTICE)}"]
        subprocess.run([Path(sys.executable).with_name("ray"), "start", "--head", *head], check=True)
        ray.init(address=f"{HEAD}:6379", _node_ip_address=HEAD, log_to_driver=False)
        nodes = {2: start_node(2)}
        for number, format in [(3, "delta"), (4, "iceberg")]:
            nodes[number] = start_node(number)
            write_and_read(s3, nodes, format)


if __name__ == "__main__":
    be_node(sys.argv[1]) if sys.argv[1:] else main()
