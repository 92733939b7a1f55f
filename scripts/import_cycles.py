"""Fails if a folder in a crate's `src` is part of a cycle of imports."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

UNIT_TESTS = re.compile(r"#\[cfg\(test\)\]\nmod \w+ \{.*", re.DOTALL)
FOR_TESTS = re.compile(r"#\[cfg\(test\)\]\nmod (\w+);")
COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)
Graph = dict[str, set[str]]


def imported_names(code: str) -> Iterator[str]:
    """The first name after each `crate::`. For `crate::{a::b, C}` those are `a` and `C`."""
    yield from re.findall(r"\bcrate::(\w+)", code)
    for group in re.findall(r"\bcrate::\{([^;]*)\};", code):
        yield from re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group))


def imports_in(source: Path) -> Graph:
    """What each top-level module of a crate imports."""
    root = next(it for it in (source / "lib.rs", source / "main.rs") if it.exists()).read_text()
    modules = set(re.findall(r"\bmod (\w+);", root)) - set(FOR_TESTS.findall(root))
    homes = {module: module for module in modules}
    for module, names in re.findall(r"\buse (?:crate::)?(\w+)::([^;]+);", root):
        if module in modules:
            homes = dict.fromkeys(re.findall(r"\w+", names), module) | homes
    graph: Graph = {module: set() for module in modules}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if parts[0] in modules and "tests" not in parts:
            code = COMMENT.sub("", UNIT_TESTS.sub("", file.read_text()))
            graph[parts[0]] |= {homes[it] for it in imported_names(code) if it in homes}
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


def main() -> None:
    top = Path(__file__).parent.parent / "src-tauri"
    cycles = []
    for source in [top / "src", *sorted(top.glob("crates/*/src"))]:
        graph = imports_in(source)
        for module in sorted(graph):
            if (source / module).is_dir() and (chain := way_back(graph, module)):
                cycles.append(f"{source.parent.name}: {' imports '.join(chain)}")
    if cycles:
        sys.exit("\n".join(cycles))


if __name__ == "__main__":
    main()
