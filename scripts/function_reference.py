"""Writes docs/functions.md from the functions that the installed engine has."""

import itertools
from pathlib import Path
from typing import NamedTuple

import thresher

PAGE = Path(__file__).parents[1] / "docs" / "functions.md"
MARKER = "<!-- scripts/function_reference.py writes everything below this line. -->\n"


class Entry(NamedTuple):
    section: str
    name: str
    aliases: list[str]
    parameters: str
    description: str
    example: str
    result: str


def read_entries() -> list[Entry]:
    """In the order of the page."""
    with thresher.connect() as connection:
        entries = [Entry(*row) for row in connection.execute("FROM thresher_functions()").fetchall()]
    sections = list(dict.fromkeys(entry.section for entry in entries))
    return sorted(entries, key=lambda entry: sections.index(entry.section))


def signature(entry: Entry) -> str:
    if entry.name[0].isalpha():
        return f"{entry.name}({entry.parameters})"
    left, _, right = entry.parameters.partition(", ")
    return f"{left} {entry.name} {right}" if right else entry.name + left


def table_row(entry: Entry) -> str:
    aliases = ", ".join(f"`{alias}`" for alias in entry.aliases)
    description = f"{entry.description} Also {aliases}." if aliases else entry.description
    cells = [f"`{signature(entry)}`", description, f"`{entry.example}`", f"`{entry.result}`"]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def current_page() -> str:
    """The page's own preamble, then a table for each section."""
    lines = []
    for section, entries in itertools.groupby(read_entries(), lambda entry: entry.section):
        lines += [
            "",
            f"## {section}",
            "",
            "| Function | Description | Example | Result |",
            "|---|---|---|---|",
        ]
        lines += map(table_row, entries)
    preamble = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    return preamble + MARKER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
