"""Tells whether a `while` loop can never end: nothing that it reads changes from pass to pass."""

from __future__ import annotations

import ast
import builtins
import functools
import linecache
import signal
import threading
from collections.abc import Iterator
from types import FrameType

# They keep no state of their own, if what they get is plain data.
FUNCTIONS = {
    "abs",
    "bool",
    "chr",
    "divmod",
    "float",
    "int",
    "len",
    "max",
    "min",
    "ord",
    "round",
    "str",
}
METHODS = {"endswith", "find", "get", "index", "isalnum", "isalpha", "isdigit", "isspace", "lower"}
METHODS |= {"lstrip", "pop", "replace", "rstrip", "split", "startswith", "strip", "upper"}
COLLECTING = {"add", "append"}
LEAVING = (ast.Yield, ast.YieldFrom, ast.Await, ast.With, ast.Import, ast.ImportFrom)
PLAIN = (type(None), bool, int, float, str, bytes)
MOST_ITEMS = 1000


class Loop:
    def __init__(self, node: ast.While) -> None:
        self.first_line = node.body[0].lineno
        self._read = sorted(set(_read_in(node)))
        self._is_closed = all(map(_hides_no_state, ast.walk(node)))

    def state(self, frame: FrameType) -> str | None:
        """All that decides the next pass. None if something else could decide it too."""
        has_an_alarm = signal.getitimer(signal.ITIMER_REAL)[0] > 0
        if not self._is_closed or has_an_alarm or threading.active_count() > 1:
            return None
        names = {**vars(builtins), **frame.f_globals, **frame.f_locals}
        values = []
        try:
            for name, *fields in self._read:
                value = names.get(name)
                for field in fields:
                    value = vars(value)[field]
                is_builtin = name in FUNCTIONS and value is getattr(builtins, name)
                values.append(None if is_builtin else value)
            return repr(values) if _is_plain(values) else None
        except (KeyError, TypeError, ValueError, RecursionError):
            return None


@functools.lru_cache(maxsize=None)  # noqa: UP033 - `cache` needs Python 3.9
def loops_around(file: str, line: int) -> list[Loop]:
    nodes = (it for it in _loops_of(file) if it.lineno <= line <= getattr(it, "end_lineno", 0))
    return [Loop(node) for node in nodes]


@functools.lru_cache(maxsize=None)  # noqa: UP033
def _loops_of(file: str) -> list[ast.While]:
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.While)]


def _hides_no_state(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        called = node.func
        is_method = isinstance(called, ast.Attribute) and called.attr in METHODS | COLLECTING
        return is_method or (isinstance(called, ast.Name) and called.id in FUNCTIONS)
    return not isinstance(node, LEAVING)


def _read_in(node: ast.AST) -> Iterator[tuple[str, ...]]:
    """Each name with its fields. What the loop only adds to, such as a counter, decides nothing."""
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Raise):
        return
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        parts = [node.value]
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        receiver = node.func.value
        only_collects = node.func.attr == "append" and isinstance(receiver, ast.Name)
        parts = [*node.args, *node.keywords, *([] if only_collects else [receiver])]
    elif _chain(node):
        yield _chain(node)
        return
    for part in parts:
        yield from _read_in(part)


def _chain(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, ast.Attribute) and _chain(node.value):
        return (*_chain(node.value), node.attr)
    return (node.id,) if isinstance(node, ast.Name) else ()


def _is_plain(value: object) -> bool:
    if type(value) is dict:
        return _is_plain(list(value.items()))
    if isinstance(value, (list, tuple, set)) and type(value) in (list, tuple, set):
        return len(value) <= MOST_ITEMS and all(map(_is_plain, value))
    return type(value) in PLAIN
