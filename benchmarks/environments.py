"""A virtual environment for each peer, since their dependencies conflict."""

import subprocess
import sys
import venv
from pathlib import Path

from benchmarks.model import DATA


def python_with(name: str, requirements: list[str], *, upgrade: bool = False) -> Path:
    """The interpreter of the environment `name`, which is made on first use."""
    folder = DATA / "environments" / name
    python = folder / "bin" / "python"
    record = folder / "requirements.txt"
    wanted = "\n".join(requirements)
    if upgrade or not record.exists() or record.read_text() != wanted:
        print(f"Installing {' '.join(requirements)} in {folder}", file=sys.stderr)
        if not python.exists():
            venv.create(folder, with_pip=True, symlinks=True)
        pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade"]
        subprocess.run([*pip, *requirements], check=True)
        record.write_text(wanted)
    return python
