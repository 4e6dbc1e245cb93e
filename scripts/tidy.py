"""Run clang-tidy on the sources of a finished build: tidy.py BUILD_DIR [PATH_PREFIX...].

Sources that are compiled together are checked together. A clean verdict is cached under a digest of them, the
project headers they include, their flags and the configuration, so that only what changed is checked again,
in any checkout.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = Path(sys.executable).with_name("clang-tidy")
FOLDERS = ["include", "src", "tests", "benchmarks", "examples"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "thresher" / "tidy"


def is_ours(path: Path) -> bool:
    return any(path.is_relative_to(ROOT / folder) for folder in FOLDERS)


def project_inputs(build: Path) -> dict[Path, list[Path]]:
    """For each compiled source, the files of the project that the compiler read."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    inputs = {}
    for block in listing.split("\n\n"):
        names = [line.strip() for line in block.splitlines()[1:]]
        paths = [Path(os.path.normpath(build / name)) for name in names]
        if paths := [path for path in paths if is_ours(path)]:
            inputs[Path(os.path.normpath(build / names[0]))] = paths
    return inputs


def sources(paths: list[Path]) -> list[Path]:
    return [path for path in paths if path.suffix == ".cpp"]


def check(build: Path, source: Path, inputs: list[Path], settings: str) -> bool:
    digest = hashlib.sha256(settings.replace(str(ROOT), "").encode())
    for path in inputs:
        digest.update(path.read_bytes())
    verdict = CACHE / digest.hexdigest()
    if verdict.exists():
        return True
    run = subprocess.run([CLANG_TIDY, "-p", build, "--quiet", source], capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
        return False
    verdict.touch()
    return True


def main(build: Path, prefixes: list[str]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    settings = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    settings += (ROOT / ".clang-tidy").read_text()
    inputs = project_inputs(build)
    wanted = tuple(str(ROOT / prefix) for prefix in prefixes)
    commands = {
        Path(entry["file"]): entry["command"]
        for entry in json.loads((build / "compile_commands.json").read_text())
        if any(str(path).startswith(wanted) for path in sources(inputs.get(Path(entry["file"]), [])))
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda s: check(build, s, inputs[s], settings + commands[s]), commands))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:] or FOLDERS))
