"""Screens many candidates in one pytest run, each in a fork of the process that collected the tests.

A fork starts from the same state as a new process would, so no candidate sees another's.
"""

from __future__ import annotations

import contextlib
import gc
import os
import select
import signal
import sys
import time
from collections.abc import Generator
from types import CodeType, FrameType
from typing import Any

import pytest
from darner_report import Run
from darner_swap import LoadedFile, key_of

LEAST_SECONDS = 0.3
SLACK = 8
SECOND_CHANCES = 4
# The batch then ends, so that the proof can begin.
SECONDS_AFTER_A_SURVIVOR = 0.25
UNDECIDED = {"kind": "undecided"}

# Held from the start, since tests replace such functions with mocks.
_write, _exit = os.write, os._exit


class Screener:
    def __init__(self, run: Run, batch: dict[str, Any]) -> None:
        self._run = run
        self._batch = batch
        self._codes_run: dict[int, CodeType] = {}
        self._files: dict[str, LoadedFile] = {}
        self._items: dict[str, Any] = {}
        self._killers: list[str] = []
        self._is_sound: dict[str, bool] = {}
        self._late = 0
        self._pipe = -1
        self._last_error = b""
        self._may_skip = False
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, _event: str, _argument: Any) -> None:
        self._codes_run[id(frame.f_code)] = frame.f_code

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        sys.settrace(None)
        self._items = {item.nodeid: item for item in session.items}
        failing = self._batch["failing"]
        if not all(test in self._items for test in failing):
            return True
        ran_on_import = set(map(key_of, self._codes_run.values()))
        for path in {candidate["path"] for candidate in self._batch["edits"]}:
            with contextlib.suppress(OSError, SyntaxError, ValueError):
                self._files[path] = LoadedFile(self._batch["root"] + path, ran_on_import)
        # Or each fork would copy all the memory that the collector looks at.
        gc.freeze()
        patience = self._patience(failing)
        if patience is None:
            return True
        deadline = time.monotonic() + self._batch["seconds"]
        for candidate in self._batch["edits"]:
            result = self._screen(candidate, patience)
            self._run.emit("screened", result=result)
            if result["kind"] == "survived":
                deadline = min(deadline, time.monotonic() + SECONDS_AFTER_A_SURVIVOR)
            if time.monotonic() > deadline:
                break
        return True

    def _patience(self, failing: list[str]) -> float | None:
        """None unless forks fail alike, which they may not if a test leaves files behind."""
        started, errors = time.monotonic(), []
        for _ in range(2):
            if self._first_failure(failing, [], self._batch["longest_test"])[0] is None:
                return None
            errors.append(self._last_error)
        each = (time.monotonic() - started) / len(errors)
        return LEAST_SECONDS + SLACK * each if len(set(errors)) == 1 else None

    def _screen(self, edit: dict[str, Any], patience: float) -> dict[str, Any]:
        file = self._files.get(edit["path"])
        start, end, new = edit["start"], edit["end"], bytes(edit["new"])
        try:
            swaps = file.swaps(start, end, new) if file else None
        except (SyntaxError, ValueError):
            return UNDECIDED
        if file is None or swaps is None:
            return UNDECIDED

        def failure_of(tests: list[str], limit: float) -> tuple[str | None, bool]:
            # On disk too, for a module that is imported late or by another process.
            _replace(file.path, file.original[:start] + new + file.original[end:])
            try:
                return self._first_failure(tests, swaps, limit)
            finally:
                _replace(file.path, file.original)

        failed, is_late = failure_of(self._batch["failing"], patience)
        if failed and is_late:
            # A test may just take longer to pass than it took to fail.
            self._late += 1
            return UNDECIDED if self._late <= SECOND_CHANCES else {"kind": "timed_out"}
        if failed:
            return {"kind": "still_fails"}
        guards = [it for it in self._batch["guards"][edit["guards"]] if it in self._items]
        guards.sort(key=lambda test: test not in self._killers)
        limit = self._batch["longest_test"]
        while guards:
            failed, is_late = failure_of(guards, limit)
            if failed is None:
                break
            # Out of its usual company, a test may fail whatever the code is.
            is_alone = failed == guards[0] or is_late or failure_of([failed], limit)[0]
            if is_alone and self._passes_unpatched(failed):
                self._killers.append(failed)
                return {"kind": "breaks", "test": failed}
            guards = guards[guards.index(failed) + 1 :]
        return {"kind": "survived"}

    def _passes_unpatched(self, test: str) -> bool:
        if test not in self._is_sound:
            failed, _ = self._first_failure([test], [], self._batch["longest_test"])
            self._is_sound[test] = failed is None
        return self._is_sound[test]

    def _first_failure(self, tests: list[str], swaps: Any, limit: float) -> tuple[str | None, bool]:
        """The first test that does not pass in a fork, and whether that is for taking too long."""
        reading, self._pipe = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                os.setpgid(0, 0)
                self._run_in_fork(tests, swaps)
            finally:
                _exit(0)
        os.close(self._pipe)
        passed, is_late = 0, False
        while passed < len(tests):
            is_late = not select.select([reading], [], [], limit)[0]
            news = b"" if is_late else os.read(reading, 4096)
            dots, has_failed, self._last_error = news.partition(b"F")
            passed += len(dots)
            if not news or has_failed:
                break
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(reading)
        return (tests[passed] if passed < len(tests) else None), is_late

    def _run_in_fork(self, tests: list[str], swaps: Any) -> None:
        for function, code in swaps:
            function.__code__ = code
        self._may_skip = tests != self._batch["failing"]
        items = [self._items[test] for test in tests]
        for position, item in enumerate(items, 1):
            following = items[position] if position < len(items) else None
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            _write(self._pipe, b".")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        """Leaves at the first failure, before pytest takes its time to describe it."""
        error = call.excinfo.value if call.excinfo else None
        if error is not None and type(error).__name__ not in ("Skipped", "SkipTest"):
            self._fail(item, type(error).__name__)
        report = (yield).get_result()
        if report.failed or (report.skipped and not self._may_skip):
            self._fail(item)

    def _fail(self, item: Any, error: str = "") -> None:
        # Fixtures remove their files, which the next candidate would otherwise find.
        with contextlib.suppress(BaseException):
            item.session._setupstate.teardown_exact(None)
        _write(self._pipe, b"F" + error.encode())
        _exit(0)


def _replace(path: str, content: bytes) -> None:
    """In place, since emptying a file first makes some file systems write it out."""
    with open(path, "r+b") as file:
        file.write(content)
        file.truncate()
