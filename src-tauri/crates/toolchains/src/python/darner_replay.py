"""Makes the calls that Darner asks for, in forks of the running test.

A fork has the test's objects, fixtures and mocks, and cannot change them for the test.
"""

from __future__ import annotations

import itertools
import json
import os
import select
import signal
import sys
from types import FrameType
from typing import Any

from darner_entries import Entry, EntryWatcher, Sources, has_returned, name_of
from darner_record import is_plain
from darner_trial import PATIENCE, Overdue, Trial, interrupt_overdue_calls, limited
from darner_values import sketch

# Later hangs get less time, so that they do not use up the run.
SHORT_PATIENCE, PATIENT_HANGS = 0.02, 2
# In seconds. Native code cannot be interrupted, so a fork that is silent for longer is killed.
LONGEST_SILENCE = 3.0
STILL_AT_WORK = b"+"
MOST_KILLS = 2
MOST_INNER_CALLS = 20

# Held from the start, since tests replace such functions with mocks.
_fork, _read, _write, _exit, _select = os.fork, os.read, os.write, os._exit, select.select
_encode = json.JSONEncoder().encode


def is_held(given: dict[str, Any]) -> bool:
    return bool(given["steps"][0]["method"]) or not is_plain(given["steps"][-1])


def parameters(frame: FrameType) -> list[Any]:
    code = frame.f_code
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return [frame.f_locals.get(name) for name in names if name not in ("self", "cls")]


class InnerCalls:
    """A profiler that notes what changed functions get from unchanged ones, and what they return."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._calls: list[tuple[FrameType, FrameType, dict[str, Any]]] = []

    def __call__(self, frame: FrameType, event: str, value: object) -> None:
        if event == "return" and has_returned(frame):
            for caller, callee, call in self._calls:
                if frame in (caller, callee):
                    call["value" if frame is callee else "caller_value"] = sketch(value)
        elif event == "call" and frame.f_back and len(self._calls) < MOST_INNER_CALLS:
            self._note(frame.f_back, frame)

    def _note(self, caller: FrameType, callee: FrameType) -> None:
        sources, code = self._sources, callee.f_code
        is_unchanged = sources.file_of(code) and not sources.is_changed(code)
        if is_unchanged and sources.is_changed(caller.f_code) and code.co_name[0] not in "<_":
            given, handed = (set(map(id, parameters(it))) for it in (caller, callee))
            receiver = caller.f_locals.get("self", caller)
            call = {
                "caller": name_of(caller.f_code),
                "callee": name_of(code),
                "is_forwarded": set() < given <= handed,
                "is_inherited": code.co_name == caller.f_code.co_name
                and callee.f_locals.get("self") is receiver,
            }
            self._calls.append((caller, callee, call))

    def finished(self) -> list[dict[str, Any]]:
        return [call for _, _, call in self._calls if "value" in call]


class Replayer(EntryWatcher):
    def __init__(self, request: dict[str, Any]) -> None:
        super().__init__(request)
        self._report = os.open(request["report"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        self._quote: str = request["quote"]
        self._recorded = set(request["recorded"])
        self._hangs = self._kills = 0
        self._waiting: dict[tuple[Any, ...], list[tuple[int, Any]]] = {}
        for index, given in request["inputs"]:
            test, ordinal = given["moment"]
            # Without the patch the test may fail early, so what can go first does.
            moment = (test, ordinal if is_held(given) else 0)
            function = (given["name"], given["steps"][-1]["method"])
            self._waiting.setdefault((*moment, *function), []).append((index, given))

    def entered(self, entry: Entry) -> None:
        waiting = self._waiting.pop((self.test, entry.ordinal, entry.name, entry.method), [])
        while waiting and self._kills < MOST_KILLS:
            # A call may change what is held, so each of those needs a fork of its own.
            batch = list(itertools.takewhile(lambda it: not is_held(it[1]), waiting)) or waiting[:1]
            answered = self._in_a_fork(batch, entry)
            del waiting[: min(answered + 1, len(batch))]

    def _in_a_fork(self, batch: list[tuple[int, Any]], entry: Entry) -> int:
        """How many of the batch were answered before the fork ended."""
        progress, marks = os.pipe()
        child = _fork()
        if not child:
            try:
                # This runs inside a profiler, where another one would not be called.
                sys.call_tracing(self._answer, (batch, entry, marks))
            finally:
                _exit(0)
        os.close(marks)
        answers = b""
        while len(answers) < len(batch):
            is_silent = not _select([progress], [], [], LONGEST_SILENCE)[0]
            self._kills += is_silent
            more = b"" if is_silent else _read(progress, len(batch))
            if not more:
                break
            answers += more.replace(STILL_AT_WORK, b"")
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(progress)
        self._hangs += answers.count(b"h")
        return len(answers)

    def _answer(self, batch: list[tuple[int, Any]], entry: Entry, marks: int) -> None:
        sys.setprofile(None)
        interrupt_overdue_calls(lambda: _write(marks, STILL_AT_WORK))
        for index, given in batch:
            seen = self._observe(given, entry, index in self._recorded)
            hangs = seen["ending"] in ("hangs", "slow")
            self._hangs += hangs
            _write(self._report, f"{_encode([index, seen])}\n".encode())
            _write(marks, b"h" if hangs else b".")

    def _observe(self, given: dict[str, Any], entry: Entry, is_recorded: bool) -> dict[str, Any]:
        patience = PATIENCE if self._hangs < PATIENT_HANGS else SHORT_PATIENCE
        try:
            with limited(patience):
                trial = Trial(given, self._quote, entry)
        except Overdue:
            return {"ending": "slow"}
        except (Exception, SystemExit):  # noqa: BLE001 - a constructor may refuse varied arguments
            return {"ending": "unbuilt"}
        inner = InnerCalls(self.sources)
        try:
            sys.setprofile(inner if is_recorded else None)
            # The test's own call does finish, and the profiler makes it slow.
            seen = trial.observe(patience * 3 if is_recorded else patience, self.sources)
        except Exception:  # noqa: BLE001 - reading a result runs the project's code
            return {"ending": "opaque"}
        finally:
            sys.setprofile(None)
        return {**seen, "inner": inner.finished()}
