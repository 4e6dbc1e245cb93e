"""Keeps the latest ratios of each workload, and draws them as one chart."""

import json
from html import escape
from pathlib import Path

from benchmarks.model import DATA

RATIOS = DATA / "results" / "ratios.json"
NAMES = {"duckdb": "DuckDB", "polars": "Polars", "datafusion": "DataFusion", "daft": "Daft", "chdb": "chDB"}
#: In pixels: where bars start, the length of Thresher's, and the height of a line.
LEFT, UNIT, LINE = 100, 70, 17
#: Longer bars are cut here.
LONGEST = 8

Ratios = dict[str, dict[str, float]]


def load() -> Ratios:
    ratios: Ratios = json.loads(RATIOS.read_text()) if RATIOS.exists() else {}
    return ratios


def record(title: str, ratios: dict[str, float]) -> None:
    RATIOS.parent.mkdir(parents=True, exist_ok=True)
    RATIOS.write_text(json.dumps(load() | {title: ratios}, indent=1))


def bar(y: int, name: str, ratio: float, colour: str) -> str:
    length = round(UNIT * min(ratio, LONGEST))
    return (
        f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{name}</text>'
        f'<rect x="{LEFT}" y="{y - 11}" width="{length}" height="13" fill="{colour}"/>'
        f'<text x="{LEFT + length + 6}" y="{y}">{ratio:.2f}</text>'
    )


def draw(path: Path) -> None:
    y = LINE + 4
    parts = [
        f'<text x="12" y="{y}">Time in geometric mean, where Thresher takes 1. Shorter is faster.</text>'
    ]
    for title, ratios in sorted(load().items(), reverse=True):
        y += LINE * 3 // 2
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{escape(title)}</text>')
        peers = {NAMES[engine]: ratio for engine, ratio in ratios.items() if engine in NAMES}
        for name, ratio in sorted((peers | {"Thresher": 1.0}).items(), key=lambda item: item[1]):
            y += LINE
            parts.append(bar(y, name, ratio, "#c2620a" if name == "Thresher" else "#a9b4c0"))
    size = f'width="{LEFT + UNIT * (LONGEST + 1)}" height="{y + LINE}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    path.write_text("\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"]))
