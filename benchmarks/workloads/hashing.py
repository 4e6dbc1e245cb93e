"""Hashes Arrow arrays of unions, beside DataFusion's `create_hashes`. The programs are in ../hashing."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_letters
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from benchmarks.model import DATA, ROOT

ROWS = 8192
#: The programs take turns, so that a disturbance cannot favor one.
ROUNDS = 3
MILLISECONDS_PER_ROUND = 60
PROGRAM = ROOT / "build" / "release" / "time_hashes"
PEER_PROJECT = ROOT / "benchmarks" / "hashing" / "datafusion"

VALUES: dict[pa.DataType, Callable[[Random], Any]] = {
    pa.int64(): lambda rng: rng.getrandbits(63),
    pa.string(): lambda rng: "".join(rng.choices(ascii_letters, k=rng.randint(1, 64))),
    pa.float64(): lambda rng: rng.random(),
    pa.int32(): lambda rng: rng.getrandbits(31),
    pa.bool_(): lambda rng: rng.random() < 0.5,
    pa.decimal128(30, 0): lambda rng: rng.getrandbits(90),
    pa.int16(): lambda rng: rng.getrandbits(15),
    pa.list_(pa.int32()): lambda rng: [rng.getrandbits(31) for _ in range(rng.randint(0, 4))],
}
MIXED = list(VALUES)


@dataclass(frozen=True)
class Case:
    mode: str
    children: int
    #: "int64", "utf8" or "mixed".
    kind: str
    columns: int = 1
    #: The rows are one part in so many of a parent, from its middle.
    parts: int = 1

    @property
    def name(self) -> str:
        notes = [f"{self.columns}columns"] * (self.columns > 1) + [f"slice{self.parts}"] * (self.parts > 1)
        return "-".join([self.mode, str(self.children), self.kind, *notes])

    @property
    def offset(self) -> int:
        return ROWS * (self.parts - 1) // 2

    def column(self, rng: Random) -> tuple[pa.Array, list[Any]]:
        """A union with random type ids, and the value of each row."""
        types = {"int64": [pa.int64()], "utf8": [pa.string()], "mixed": MIXED}[self.kind]
        types = [types[child % len(types)] for child in range(self.children)]
        tags = rng.choices(range(self.children), k=ROWS * self.parts)
        values = [VALUES[types[tag]](rng) for tag in tags]
        stored: list[list[Any]] = [[] for _ in types]
        offsets = []
        for tag, value in zip(tags, values, strict=True):
            offsets.append(len(stored[tag]))
            stored[tag].append(value)
        children = [pa.array(own, child) for own, child in zip(stored, types, strict=True)]
        if self.mode == "dense":
            return pa.UnionArray.from_dense(
                pa.array(tags, pa.int8()), pa.array(offsets, pa.int32()), children
            ), values
        # The slots that no row selects hold values too.
        children = [child.take([at % len(child) for at in offsets]) for child in children]
        return pa.UnionArray.from_sparse(pa.array(tags, pa.int8()), children), values


SHAPES = [("sparse", 5, "int64"), ("sparse", 2, "int64"), ("sparse", 5, "utf8"), ("dense", 5, "int64")]
CASES = [
    *(Case(*shape, columns=columns) for shape in SHAPES for columns in (1, 3)),
    *(Case(mode, 5, "int64", parts=parts) for mode in ("sparse", "dense") for parts in (10, 5, 2)),
    *(Case(mode, count, "mixed") for mode in ("sparse", "dense") for count in (1, 2, 4, 8, 32, 127)),
]


def build_peer() -> Path | None:
    """None if there is no Rust toolchain that can build it."""
    cargo = shutil.which("cargo", path=f"{os.environ['PATH']}{os.pathsep}{Path.home() / '.cargo' / 'bin'}")
    target = DATA / "environments" / "datafusion-hashes"
    if cargo is None:
        return None
    print(f"Building datafusion-common in {target}", file=sys.stderr)
    build = subprocess.run(
        [cargo, "build", "--quiet", "--release", "--locked", "--target-dir", target], cwd=PEER_PROJECT
    )
    return target / "release" / "time-datafusion-hashes" if build.returncode == 0 else None


def peer_version() -> str:
    packages = tomllib.loads((PEER_PROJECT / "Cargo.lock").read_text())["package"]
    return next(str(package["version"]) for package in packages if package["name"] == "datafusion-common")


def tells_keys_apart(keys: Sequence[tuple[Any, ...]], hashes: Sequence[str]) -> bool:
    """Whether equal keys have one hash, and all but a few different ones have different hashes."""
    texts = [repr(key) for key in keys]
    pairs = set(zip(texts, hashes, strict=True))
    return len(pairs) == len(set(texts)) and len(set(hashes)) >= 0.99 * len(pairs)


def measure(case: Case, programs: dict[str, tuple[Path, list[str]]]) -> dict[str, float | None]:
    """The microseconds of each program's fastest run; None if its hashes are wrong."""
    rng = Random(case.name)
    arrays, values = zip(*(case.column(rng) for _ in range(case.columns)), strict=True)
    batch = pa.record_batch(list(arrays), names=[f"k{index}" for index in range(case.columns)])
    keys = list(zip(*values, strict=True))[case.offset :][:ROWS]
    times: dict[str, list[float]] = {name: [] for name in programs}
    wrong = set()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "keys.arrow"
        with pa.ipc.new_file(path, batch.schema) as writer:
            writer.write_batch(batch)
        for _ in range(ROUNDS):
            for name, (program, options) in programs.items():
                command = [
                    str(part) for part in (program, path, case.offset, ROWS, MILLISECONDS_PER_ROUND, *options)
                ]
                nanoseconds, *hashes = subprocess.check_output(command, text=True).split()
                times[name].append(int(nanoseconds) / 1000)
                if not tells_keys_apart(keys, hashes):
                    wrong.add(name)
    return {name: None if name in wrong else min(times[name]) for name in programs}


def run(cases: Sequence[Case], with_peer: bool) -> bool:
    """Prints a Markdown table. Returns whether Thresher's hashes were right."""
    programs = {"thresher": (PROGRAM, ["fast"]), "thresher, stable": (PROGRAM, ["stable"])}
    if peer := build_peer() if with_peer else None:
        programs["datafusion"] = (peer, [])
    print(f"Hashing {ROWS} rows on one thread: time, ratio to thresher\n")
    print(f"| {'case':25} |" + "".join(f" {name:>17} |" for name in programs))
    print(f"| {'-' * 25} |" + f" {'-' * 16}: |" * len(programs))
    is_right = True
    for case in cases:
        times = measure(case, programs)
        cells = []
        for name, time in times.items():
            ratio = (
                f" {time / ours:5.2f}x" if time and (ours := times["thresher"]) and name != "thresher" else ""
            )
            cells.append(f"{time:.1f} µs{ratio}" if time else "differs")
            is_right &= time is not None or name == "datafusion"
        print(f"| {case.name:25} |" + "".join(f" {cell:>17} |" for cell in cells), flush=True)
    if peer:
        print(f"\nVersions: datafusion-common {peer_version()}")
    elif with_peer:
        print("\nDataFusion is unavailable: building it needs a current Rust toolchain, from rustup.")
    print()
    return is_right
