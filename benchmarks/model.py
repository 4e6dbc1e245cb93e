"""What workloads, engines and the runner agree on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from shutil import rmtree
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "data"


@dataclass(frozen=True)
class AsofJoin:
    """A left ASOF join of the tables `l` and `r`, for engines that have one but no SQL for it."""

    by: str
    on: str
    #: The query to run on the result, which is named `joined`; `r`'s clashing columns end in `_right`.
    then: str


@dataclass(frozen=True)
class Query:
    name: str
    #: In DuckDB's dialect.
    sql: str
    #: The Parquet file of each table.
    tables: dict[str, Path]
    #: The same query for the engines whose dialect needs other words.
    dialects: dict[str, str] = field(default_factory=dict)
    asof: AsofJoin | None = None
    #: The same query with the sides of its join exchanged.
    swapped_sql: str | None = None


#: Plans and runs a query from the start, and gives its whole result.
Run = Callable[[], "pyarrow.Table"]


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `folder` once it is complete."""
    partial = folder.with_name(f"{folder.name}.partial")
    rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    yield partial
    partial.rename(folder)


def quoted(path: Path) -> str:
    """The path as an SQL string."""
    return "'" + str(path).replace("'", "''") + "'"
