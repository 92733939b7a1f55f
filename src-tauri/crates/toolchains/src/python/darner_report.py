"""Writes what happens in a test run as JSON lines, for Darner to read.

It runs in the project's own environment, so it uses the standard library alone.
"""

from __future__ import annotations

import inspect
import json
import os
import sys
import time
import traceback
from types import FrameType
from typing import Any

from darner_hang import Watch
from darner_trace import LineTracer

MOST_FRAMES = 60
MOST_TEXT = 20_000
MACHINERY = ("_pytest", "pluggy", "unittest", "importlib", "darner_bytecode", "darner_hang")

# Held from the start, since tests replace such functions with mocks.
_write, _encode, _process, _now = os.write, json.JSONEncoder().encode, os.getpid, time.monotonic


class Run:
    """What Darner asked for, and the report that answers it."""

    def __init__(self, request_file: str) -> None:
        with open(request_file, encoding="utf-8") as file:
            request = json.load(file)
        self.folder: str = request["folder"]
        self.only: list[str] | None = request["only"]
        self.first: list[str] = request["first"]
        self.screening: bool = request["screening"]
        self.quiet: bool = request["quiet"] or self.screening
        self.checks: bool = request["checks"]
        self.reversed: bool = request["reversed"]
        self._collected: set[str] = set()
        in_passing = request["seconds_to_measure"] if request["patience"] else None
        self._tracer = LineTracer(request["root"]) if request["coverage"] or in_passing else None
        # Set in a run whose results count, where the tracer must get in nobody's way.
        self._tracing_ends: float | None = _now() + in_passing if in_passing else None
        self._is_tracing = False
        self._calls = call_watcher(request["calls"]) if request["calls"] else None
        self._watching = [request["patience"], request["root"]] if request["patience"] else None
        self._watch = Watch(*self._watching) if self._watching else None
        if self._watch and self._tracer and in_passing:
            self._watch.when_busy = self._tracer.pause
        self.candidates: dict[str, Any] | None = request["candidates"]
        self.copies: list[str] = request["copies"]
        self._report = os.open(request["report"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self._owner = _process()

    @classmethod
    def requested(cls) -> Run | None:
        """Takes the request, so that test runs started by a test do not answer it too."""
        request_file = os.environ.pop("DARNER_REQUEST", None)
        return cls(request_file) if request_file else None

    def emit(self, event: str, **fields: Any) -> None:
        if _process() == self._owner:
            _write(self._report, (_encode({"event": event, **fields}) + "\n").encode())

    def collected(self, files: list[str]) -> None:
        for file in sorted(set(files) - self._collected):
            self._collected.add(file)
            self.emit("collected", file=file)

    def start(self, test: str) -> None:
        self.emit("start", test=test)
        ends = self._tracing_ends
        self._is_tracing = ends is None or (sys.gettrace() is None and _now() < ends)
        if self._tracer and self._is_tracing:
            function = test.partition("[")[0].rpartition("::")[2]
            self._tracer.start(function if test in self.first else None)
        if self._calls:
            self._calls.start(test)
        if self._watch:
            self._watch.start()

    def hand_over_the_watch(self) -> list[Any] | None:
        """For a process that runs the tests in place of this one. Gives what its `Watch` needs."""
        self._watch = self._tracer = None
        return self._watching

    def set_up(self, is_under_way: bool) -> None:
        if self._watch:
            self._watch.is_setting_up = is_under_way
        # A slow fixture may have paused it.
        if self._tracer and self._is_tracing and not is_under_way:
            self._tracer.resume()

    def compared(self, *operands: object) -> None:
        """Notes what an assertion that failed was about."""
        if self._tracer and self._tracer.moment:
            self._tracer.moment.compared = operands

    def finish(self, test: str, outcome: str, failure: dict[str, Any] | None) -> None:
        stopped = self._watch.stop() if self._watch else None
        if stopped:
            outcome, failure = "failed", {**describe(stopped), "output": ""}
        if self._calls:
            self._calls.stop()
        lines = self._tracer.stop() if self._tracer and self._is_tracing else None
        self.emit("result", test=test, outcome=outcome, failure=failure, lines=lines)
        if failure and self._tracer and self._tracer.moment:
            self.emit("moment", test=test, **self._tracer.moment.facts())
            self.emit("types", **self._tracer.types.take())

    def report_copy(self, file: str | None) -> None:
        if file:
            self.emit("shadowed", file=file)


def call_watcher(request: dict[str, Any]) -> Any:
    """Imported late, since only the challenge provides these modules."""
    from darner_record import Recorder
    from darner_replay import Replayer

    return Replayer(request) if "inputs" in request else Recorder(request)


def describe(error: BaseException) -> dict[str, Any]:
    """An exception with its frames, innermost first; those of its causes follow."""
    frames: list[dict[str, Any]] = []
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append({"file": error.filename, "line": error.lineno, "function": None})
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and all(link is not seen for seen in chain):
        chain.append(link)
        steps = [
            {"file": frame.f_code.co_filename, "line": line or 0, "function": frame.f_code.co_name}
            for frame, line in traceback.walk_tb(link.__traceback__)
            if not _is_test_machinery(frame)
        ]
        frames.extend(reversed(steps))
        link = link.__cause__ or link.__context__
    return {
        "error_type": type(error).__name__,
        "message": text(_message(error)),
        "frames": frames[:MOST_FRAMES],
    }


def defining_file(function: Any, name: str) -> list[str]:
    """Where a test is written, which differs from where it is collected when it is inherited."""
    try:
        code = inspect.unwrap(function).__code__
    except (AttributeError, ValueError):
        return []
    return [code.co_filename] if code.co_name == name else []


def imported_copy(copies: list[str]) -> str | None:
    """A module that came from an installed copy of the project, and not from the tree."""
    unpatched = set(copies)
    files = map(_file_of, list(sys.modules.values()) if copies else ())
    return next((it for it in files if it and unpatched.intersection(_with_folders(it))), None)


def text(value: str) -> str:
    """Short enough to store, and free of lone surrogates, which JSON readers refuse."""
    return value[:MOST_TEXT].encode(errors="backslashreplace").decode()


def _file_of(module: object) -> str | None:
    try:
        # Asking a lazy module in the usual way would load it.
        file = object.__getattribute__(module, "__file__")
    except AttributeError:
        return None
    return file if isinstance(file, str) else None


def _with_folders(file: str) -> list[str]:
    parts = file.split(os.sep)
    return [os.sep.join(parts[:end]) for end in range(len(parts), 1, -1)]


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # noqa: BLE001 - a project's `__str__` can raise anything
        return "(the exception cannot be printed)"


def _is_test_machinery(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package in MACHINERY or frame.f_code.co_filename.startswith("<frozen")
