"""Follows which of the project's lines a test runs, and how a failing one comes to fail."""

from __future__ import annotations

import inspect
import linecache
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable
from types import FrameType
from typing import Any

MOST_RETURNS = 5_000
MOST_FIELDS = 80
MOST_PARTS = 4
LONGEST_VALUE = 60
PLAIN = (type(None), bool, int, float, str, bytes)
CONTAINERS = (list, tuple, dict, set, frozenset)
GETTER = re.compile(r"\s*return self\.\w+\s*$")
ASSERTION = re.compile(r"\b(assert|raises\b)", re.IGNORECASE)


class LineTracer:
    """Records the lines that run in the project's own files."""

    def __init__(self, root: str) -> None:
        self._root = root + os.sep
        self._lines: dict[str, set[int]] = {}
        self._tracers: dict[str, Callable[..., Any] | None] = {}
        self._import: FrameType | None = None
        self.moment: Moment | None = None
        self.types = Types()

    def start(self, closely: str | None) -> None:
        """`closely` is the name of a test function whose every step matters."""
        self.moment = Moment(closely, self.types) if closely else None
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def resume(self) -> None:
        if sys.gettrace() is None:
            threading.settrace(self._on_call)
            sys.settrace(self._on_call)

    def pause(self) -> None:
        """A tracer that a test has set stays."""
        self._import = None
        if sys.gettrace() == self._on_call:
            sys.settrace(None)
            threading.settrace(None)  # type: ignore[arg-type, unused-ignore]

    def stop(self) -> dict[str, list[int]]:
        self.pause()
        ran = {file: sorted(filter(None, lines)) for file, lines in self._lines.items() if lines}
        for lines in self._lines.values():
            lines.clear()
        return ran

    def _on_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        file = frame.f_code.co_filename
        if file not in self._tracers:
            ours = file.startswith(self._root) and "site-packages" not in file
            self._tracers[file] = self._tracer_for(file) if ours else None
        tracer = self._tracers[file]
        if self._import is not None:
            return None
        if tracer and _is_an_import(frame):
            self._import = frame
            return self._until_imported
        if tracer and frame.f_code.co_name == "__repr__" and _is_for_a_report(frame):
            return None
        return self.moment.around(tracer, frame) if tracer and self.moment else tracer

    def _until_imported(self, _frame: FrameType, event: str, _argument: Any) -> Any:
        """What an import runs would be charged to whichever test comes first."""
        if event == "return":
            self._import = None
        return self._until_imported

    def _tracer_for(self, file: str) -> Callable[..., Any]:
        record = self._lines.setdefault(file, set()).add

        def on_line(frame: FrameType, _event: str, _argument: Any) -> Any:
            record(frame.f_lineno)
            return on_line

        return on_line


class Moment:
    """Divides a test at each assertion that holds, and keeps what happened in the last part."""

    def __init__(self, test_function: str, types: Types) -> None:
        self._types = types
        self._test_function = test_function
        self._test_file: str | None = None
        self._earlier: set[tuple[str, int]] = set()
        self._last: set[tuple[str, int]] = set()
        self._has_asserted = False
        self._is_over = False
        self._line = 0
        self._returns: deque[tuple[str, int, str, object]] = deque(maxlen=MOST_RETURNS)
        self._error: BaseException | None = None
        self._values: list[dict[str, Any]] = []
        self.compared: tuple[object, ...] = ()

    def around(self, tracer: Callable[..., Any], called: FrameType) -> Callable[..., Any]:
        file = called.f_code.co_filename
        is_test = called.f_code.co_name == self._test_function
        if is_test:
            self._test_file = file

        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            tracer(frame, event, argument)
            if event == "exception":
                self._raised(frame, argument[1])
            elif is_test:
                self._in_test(frame, event)
            elif file != self._test_file and not self._is_over:
                self._in_code(frame, event, argument)
            return on_event

        return on_event

    def facts(self) -> dict[str, Any]:
        made = filter(None, map(self._maker_of, self.compared or _operands(self._error)))
        return {
            "last_lines": _by_file(self._last),
            "new_lines": _by_file(self._last - self._earlier) if self._earlier else {},
            "made_at": [{"file": it[0], "line": it[1], "function": it[2]} for it in made],
            "values": self._values,
        }

    def _in_test(self, frame: FrameType, event: str) -> None:
        self._is_over = event == "return"
        if event == "line" and self._last:
            done = linecache.getline(frame.f_code.co_filename, self._line)
            self._has_asserted |= ASSERTION.search(done) is not None
        self._line = frame.f_lineno

    def _in_code(self, frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if code.co_name == "__repr__":
            return
        if event == "return":
            self._types.note(frame)
        # Only now, since an assertion may well be about what an earlier one was.
        if self._has_asserted:
            self._earlier |= self._last
            self._last, self._has_asserted = set(), False
        self._last.add((code.co_filename, frame.f_lineno))
        # A getter only hands out what was made elsewhere.
        if event == "return" and not GETTER.match(
            linecache.getline(code.co_filename, frame.f_lineno)
        ):
            self._returns.append((code.co_filename, frame.f_lineno, code.co_name, argument))

    def _raised(self, frame: FrameType, error: BaseException) -> None:
        if error is self._error or self._is_over or isinstance(error, StopIteration):
            return
        self._error = error
        file, line = frame.f_code.co_filename, frame.f_lineno
        names = set(re.findall(r"\w+", linecache.getline(file, line)))
        self._values = [
            {"file": file, "line": line, "name": name, **_shown(value)}
            for name, value in list(frame.f_locals.items())
            if name in names
        ]

    def _maker_of(self, value: object) -> tuple[str, int, str, object] | None:
        """Many functions return None or 0, so such a value is followed only up its own calls."""
        is_common = type(value) in PLAIN and (not value or len(repr(value)) < 4 or value is True)
        maker = None
        for returned in reversed(self._returns):
            parts = returned[3] if type(returned[3]) is tuple else ()
            if returned[3] is value or any(part is value for part in parts[:MOST_PARTS]):
                maker = returned
            elif is_common and maker:
                break
        return maker


class Types:
    """Notes the types of each function's variables, as it first returns."""

    def __init__(self) -> None:
        self._seen: set[object] = set()
        self._functions: list[dict[str, Any]] = []
        self._fields: dict[type, dict[str, str]] = {}

    def note(self, frame: FrameType) -> None:
        code = frame.f_code
        if code in self._seen or not code.co_flags & inspect.CO_OPTIMIZED:
            return
        self._seen.add(code)
        values = dict(frame.f_locals)
        types = {name: type(value).__name__ for name, value in values.items()}
        self._functions.append(
            {"file": code.co_filename, "line": code.co_firstlineno, "variables": types}
        )
        for value in values.values():
            self._fields.setdefault(type(value), {}).update(_field_types(value))

    def take(self) -> dict[str, Any]:
        members = {
            kind.__name__: {**{name: "" for name in type.__dir__(kind) if name[0] != "_"}, **fields}
            for kind, fields in list(self._fields.items())
        }
        functions, self._functions = self._functions, []
        return {"functions": functions, "members": members}


def _field_types(value: object) -> dict[str, str]:
    try:
        # Asking in the usual way could run the project's code.
        fields = dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError, ValueError):
        return {}
    named = [(name, it) for name, it in fields.items() if type(name) is str]
    return {name: type(it).__name__ for name, it in named[:MOST_FIELDS]}


def _is_an_import(frame: FrameType) -> bool:
    caller = frame.f_back.f_code.co_filename if frame.f_back else ""
    return frame.f_code.co_name == "<module>" and "importlib" in caller


def _is_for_a_report(called: FrameType) -> bool:
    """Whether the runner, and not the test, is describing a value."""
    caller = called.f_back
    while caller and caller.f_code.co_name == "__repr__":
        caller = caller.f_back
    module = str(caller.f_globals.get("__name__")) if caller else ""
    return module.partition(".")[0] in ("_pytest", "reprlib", "unittest")


def _operands(error: BaseException | None) -> tuple[object, ...]:
    """What one of unittest's assertions was given."""
    step = error.__traceback__ if error else None
    while step:
        given = step.tb_frame.f_locals
        if "__unittest" in step.tb_frame.f_globals and "first" in given:
            return given["first"], given.get("second")
        step = step.tb_next
    return ()


def _shown(value: object) -> dict[str, str | None]:
    """Runs none of the project's code, so its own types are only named."""
    kind = type(value)
    is_huge = isinstance(value, int) and kind is int and value.bit_length() > 128
    is_plain = (kind in PLAIN and not is_huge) or (kind in CONTAINERS and not value)
    text = ascii(value) if is_plain else None
    return {"type_name": kind.__name__, "text": text if len(text or "") <= LONGEST_VALUE else None}


def _by_file(lines: set[tuple[str, int]]) -> dict[str, list[int]]:
    files: dict[str, list[int]] = {}
    for file, line in sorted(it for it in list(lines) if it[1]):
        files.setdefault(file, []).append(line)
    return files
