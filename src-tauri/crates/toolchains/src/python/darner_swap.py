"""Gives a function that is already loaded the code that an edit of its file would give it."""

from __future__ import annotations
import __future__

import ast
import functools
import gc
import os
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

# A function, by its file, its name and its first line.
Key = Any


# A test may have put `tests/..` on the import path.
real_path = functools.lru_cache(maxsize=None)(os.path.realpath)


def key_of(code: CodeType) -> Key:
    return real_path(code.co_filename), code.co_name, code.co_firstlineno


class LoadedFile:
    def __init__(self, path: str, ran_on_import: set[Key]) -> None:
        with open(path, "rb") as file:
            self.original = file.read()
        self.path = path = real_path(path)
        self._ran_on_import = ran_on_import
        self._lines = self.original.splitlines(keepends=True)
        self._tree = ast.parse(self.original)
        futures = (it for it in self._tree.body if isinstance(it, ast.ImportFrom))
        names = (name.name for it in futures if it.module == "__future__" for name in it.names)
        self._flags = sum({getattr(__future__, name).compiler_flag for name in names})
        self._functions: dict[Key, list[FunctionType]] = {}
        for found in gc.get_objects():
            if type(found) is FunctionType and real_path(found.__code__.co_filename) == path:
                self._functions.setdefault(key_of(found.__code__), []).append(found)

    def swaps(self, start: int, end: int, new: bytes) -> list[tuple[FunctionType, CodeType]] | None:
        """None when the edit changes what happens on import, so that only a new process can tell."""
        first = self.original.count(b"\n", 0, start) + 1
        last = first + self.original.count(b"\n", start, max(start, end - 1))
        around = list(_around(self._tree, first, last))
        functions = [it for it in around if isinstance(it, (ast.FunctionDef, ast.AsyncFunctionDef))]
        if not functions or first < functions[-1].body[0].lineno:
            return None
        if (self.path, functions[-1].name, _first_line(functions[-1])) in self._ran_on_import:
            return None
        outer = functions[0]
        # Compiling the function alone is many times quicker. It keeps its class and its lines.
        heads = [self._head(it) for it in around[: around.index(outer)]]
        before = b"\n" * (_first_line(outer) - 1 - len(heads)) + b"".join(heads)
        begin = sum(map(len, self._lines[: _first_line(outer) - 1]))
        finish = sum(map(len, self._lines[: outer.end_lineno]))
        old = self._codes(before + self.original[begin:finish])
        edited = self._codes(before + self.original[begin:start] + new + self.original[end:finish])
        swaps = []
        for name, code in old.items():
            for function in self._functions.get(key_of(code), ()):
                if name not in edited or edited[name].co_freevars != function.__code__.co_freevars:
                    return None
                swaps.append((function, edited[name]))
        # Something may have wrapped or compiled it, and no longer calls the function itself.
        return swaps if swaps or not self._functions else None

    def _head(self, node: Any) -> bytes:
        indent = self._lines[node.lineno - 1][: node.col_offset]
        is_class = isinstance(node, ast.ClassDef)
        return bytes(indent + (f"class {node.name}:\n".encode() if is_class else b"if 1:\n"))

    def _codes(self, source: bytes) -> dict[tuple[str, int], CodeType]:
        """By name, and by number among those of that name."""
        codes: dict[tuple[str, int], CodeType] = {}
        pending = [compile(source, self.path, "exec", self._flags, dont_inherit=True)]
        for code in pending:
            codes[code.co_name, sum(name == code.co_name for name, _ in codes)] = code
            pending.extend(it for it in code.co_consts if isinstance(it, CodeType))
        return codes


def _around(node: ast.AST, first: int, last: int) -> Iterator[Any]:
    """The statements that hold the lines, outermost first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) and child.lineno <= first <= last <= (child.end_lineno or 0):
            yield child
            yield from _around(child, first, last)
        elif isinstance(child, ast.ExceptHandler):
            yield from _around(child, first, last)


def _first_line(function: Any) -> int:
    return int(min(it.lineno for it in [function, *function.decorator_list]))
