"""Fail if a layer of src/ includes a higher one or another's library, or if two types share a name."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FRONT_ENDS = ["shell", "bindings", "adbc"]
LIBRARY_OWNERS = {
    "arrow": ["formats", "stores"],
    "parquet": ["formats"],
    "hwy": ["kernels"],
    "nanobind": ["bindings"],
    "CLI": ["shell"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^/>"]+)/')


def layer_ranks() -> dict[str, int]:
    """The order in which CMake links the layers. The front ends share the top rank."""
    listed = re.search(r"set\(THRESHER_LAYERS ([^)]+)\)", (ROOT / "CMakeLists.txt").read_text())
    assert listed
    ranks = {layer: rank for rank, layer in enumerate(listed[1].split())}
    return ranks | dict.fromkeys(FRONT_ENDS, len(ranks))


def violations(path: Path, ranks: dict[str, int]) -> Iterator[str]:
    layer = path.relative_to(ROOT / "src").parts[0]
    if layer not in ranks:
        yield f"{path}: {layer} is not a layer"
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        bracket, folder = include.groups()
        if folder in LIBRARY_OWNERS:
            if layer not in LIBRARY_OWNERS[folder]:
                yield f"{path}:{number}: only {' and '.join(LIBRARY_OWNERS[folder])} may include {folder}"
        elif (
            bracket == '"'
            and folder not in (layer, "thresher")
            and ranks.get(folder, len(ranks)) >= ranks[layer]
        ):
            yield f"{path}:{number}: {folder} is not a layer below {layer}"


def namesakes(headers: list[Path]) -> Iterator[str]:
    """The linker silently gives two types of one name the same destructor."""
    places: dict[str, Path] = {}
    for path in headers:
        scopes: list[str] = []
        for line in path.read_text().splitlines():
            if opened := re.match(r"namespace (\S+) \{", line):
                scopes.append(opened[1])
            elif line.startswith("}  // namespace"):
                scopes.pop()
            elif defined := re.match(r"(?:class|struct) (\w+)(?: final)? [{:]", line):
                name = "::".join([*scopes, defined[1]])
                if places.setdefault(name, path) != path:
                    yield f"{path}: {name} is also defined in {places[name]}"


def main() -> int:
    ranks = layer_ranks()
    sources = sorted(path for path in (ROOT / "src").rglob("*") if path.suffix in (".h", ".cpp"))
    problems = [problem for path in sources for problem in violations(path, ranks)]
    problems += namesakes([path for path in sources if path.suffix == ".h"])
    print("\n".join(problems) or f"layers: {len(sources)} files include only what lies below them")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
