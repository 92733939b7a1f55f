"""Fails if a folder in a crate's `src`, at any depth, is part of a cycle of imports.

A module may use what its own `mod.rs` defines. So the cycles are sought among the files and folders
that share a parent.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

UNIT_TESTS = re.compile(r"#\[cfg\(test\)\]\nmod \w+ \{.*", re.DOTALL)
FOR_TESTS = re.compile(r"#\[cfg\(test\)\]\nmod (\w+);")
COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)
Graph = dict[str, set[str]]


def imported_names(code: str, parent: str) -> Iterator[str]:
    """The first name after each `parent`. For `parent::{a::b, C}` those are `a` and `C`."""
    start = rf"(?<![\w:])(?:{parent})::"
    yield from re.findall(start + r"(\w+)", code)
    for group in re.findall(start + r"\{([^;]*)\};", code):
        yield from re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group))


def imports_in(root: Path, source: Path) -> Graph:
    """What each module that `root` declares imports from the others."""
    folder, declared = root.parent, root.read_text()
    modules = set(re.findall(r"\bmod (\w+);", declared)) - set(FOR_TESTS.findall(declared))
    homes = {module: module for module in modules}
    for module, names in re.findall(r"\buse (?:crate::|self::)?(\w+)::([^;]+);", declared):
        if module in modules:
            homes = dict.fromkeys(re.findall(r"\w+", names), module) | homes
    absolute = "::".join(["crate", *folder.relative_to(source).parts])
    graph: Graph = {module: set() for module in modules}
    for file in folder.rglob("*.rs"):
        parts = file.relative_to(folder).with_suffix("").parts
        if parts[0] in modules and "tests" not in parts:
            code = COMMENT.sub("", UNIT_TESTS.sub("", file.read_text()))
            relative = "::".join("super" for part in parts if part != "mod")
            names = imported_names(code, f"{absolute}|{relative}")
            graph[parts[0]] |= {homes[it] for it in names if it in homes}
    return {module: used - {module} for module, used in graph.items()}


def way_back(graph: Graph, start: str) -> list[str] | None:
    """The shortest chain of imports that leads from `start` to itself."""
    chains = [[start]]
    seen: set[str] = set()
    for chain in chains:
        for module in sorted(graph[chain[-1]] - seen):
            if module == start:
                return [*chain, start]
            seen.add(module)
            chains.append([*chain, module])
    return None


def cycles_in(source: Path) -> Iterator[str]:
    crate = next(it for it in (source / "lib.rs", source / "main.rs") if it.exists())
    for root in [crate, *sorted(source.rglob("mod.rs"))]:
        graph = imports_in(root, source)
        for module in sorted(graph):
            if (root.parent / module).is_dir() and (chain := way_back(graph, module)):
                place = root.parent.relative_to(source.parent.parent)
                yield f"{place}: {' imports '.join(chain)}"


def main() -> None:
    top = Path(__file__).parent.parent / "src-tauri"
    sources = [top / "src", *sorted(top.glob("crates/*/src"))]
    if cycles := [cycle for source in sources for cycle in cycles_in(source)]:
        sys.exit("\n".join(cycles))


if __name__ == "__main__":
    main()
