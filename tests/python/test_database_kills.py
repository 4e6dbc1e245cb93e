"""Real processes that write one database file and are killed at random, while others read it."""

import os
import random
import signal
import subprocess
import sys
import time

import ledger

import thresher

KILLS = 1000 if os.environ.get("THRESHER_TEST_FULL") else 30


def test_no_acknowledged_commit_is_lost(tmp_path):
    path = tmp_path / "ledger.thresher"
    with thresher.connect(path) as con:
        con.execute(ledger.SET_UP)

    def start(role):
        return subprocess.Popen(
            [sys.executable, ledger.__file__, role, path], stdout=subprocess.PIPE, text=True
        )

    def kill(process):
        process.kill()
        lines = process.stdout.readlines()
        process.stdout.close()
        assert process.wait() == -signal.SIGKILL, "it had failed by itself"
        return [int(line) for line in lines]

    rng, model = random.Random(0), ledger.Model()
    writers, readers = [start("write"), start("write")], [start("read"), start("read")]
    acknowledged = []
    try:
        for count in range(1, KILLS + 1):
            writer = writers[count % 2]
            acknowledged.append(int(writer.stdout.readline()))
            time.sleep(rng.uniform(0, 0.05))
            acknowledged += kill(writer)
            writers[count % 2] = start("write")
            if count % 10 == 0:
                kill(readers.pop(0))
                readers.append(start("read"))
            with thresher.connect(path, read_only=True) as con:
                state = con.execute(ledger.STATE).fetchone()
            assert state == model.state(state[0])
            assert state[0] >= max(acknowledged)
    finally:
        for process in writers + readers:
            process.kill()
        acknowledged += [n for process in writers + readers for n in kill(process)]

    with thresher.connect(path) as con:
        (committed,) = con.execute("FROM progress").fetchone()
        assert len(set(acknowledged)) == len(acknowledged) >= committed - KILLS - 2
        con.execute("CHECKPOINT")
        assert con.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert path.stat().st_size < 2_500_000
