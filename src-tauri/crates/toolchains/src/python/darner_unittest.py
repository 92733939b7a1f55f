"""Tells Darner each test's result from unittest's runner, on which Django's is built too."""

from __future__ import annotations

import functools
import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

from darner_report import Run, defining_file, describe, imported_copy, text

CAUSE = "darner_cause"


@functools.lru_cache(maxsize=1)
def requested() -> Run | None:
    """Asked late, since a script may start pytest, which then takes the request."""
    return Run.requested()


def test_id(run: Run, test: unittest.TestCase) -> str:
    """In pytest's form, so that a test keeps its id whichever of the two runs it."""
    module = sys.modules.get(type(test).__module__)
    file = os.path.relpath(getattr(module, "__file__", None) or os.sep, run.folder)
    if file.startswith(os.pardir):
        return test.id()
    return "::".join([file, type(test).__qualname__, test.id().rpartition(".")[2]])


def files_of(test: unittest.TestCase) -> list[str]:
    name = test.id().rpartition(".")[2]
    file = getattr(sys.modules.get(type(test).__module__), "__file__", None)
    return ([file] if file else []) + defining_file(getattr(type(test), name, None), name)


def failure_of(error: BaseException) -> dict[str, Any]:
    output = traceback.format_exception(type(error), error, error.__traceback__)
    return {**describe(error), "output": text("".join(output))}


def cases(test: Any) -> Iterator[unittest.TestCase]:
    if not isinstance(test, unittest.TestSuite):
        yield test
        return
    # Django keeps the parts of a parallel run there.
    for inner in getattr(test, "subsuites", test):
        yield from cases(inner)


class Result(unittest.TestResult):
    """Goes in front of the runner's own class of results."""

    darner_run: Run
    darner_outcome = "skipped"
    darner_failure: dict[str, Any] | None = None

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.darner_outcome, self.darner_failure = "skipped", None
        self.darner_run.collected(files_of(test))
        self.darner_run.start(test_id(self.darner_run, test))

    def stopTest(self, test: unittest.TestCase) -> None:
        outcome = "failed" if self.darner_failure else self.darner_outcome
        self.darner_run.finish(test_id(self.darner_run, test), outcome, self.darner_failure)
        self.darner_outcome, self.darner_failure = "skipped", None
        super().stopTest(test)

    def addSuccess(self, test: unittest.TestCase) -> None:
        super().addSuccess(test)
        self.darner_outcome = "passed"

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addFailure(test, err)
        self.darner_failure = self.darner_failure or failure_of(err[1])

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        self.darner_failure = self.darner_failure or failure_of(err[1])
        if not isinstance(test, unittest.TestCase) or is_before_its_start(err[2]):
            # A class's or a module's set-up failed, so its tests never start.
            self.darner_run.emit("error", failure=failure_of(err[1]))

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err is not None:
            self.darner_run.emit("subtest_failed", test=test_id(self.darner_run, test))
            self.darner_failure = self.darner_failure or failure_of(err[1])

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        super().addUnexpectedSuccess(test)
        error = AssertionError("it passes, but is marked as expected to fail")
        self.darner_failure = failure_of(error)


def is_before_its_start(trace: Any) -> bool:
    """Django sets up and clears a test's database outside the test."""
    return trace is not None and trace.tb_frame.f_code.co_name == "_setup_and_call"


def chosen(run: Run, test: Any) -> unittest.TestSuite:
    found = []
    for case in cases(test):
        # The loader stands in a test for each module that it could not import.
        error = getattr(case, "_exception", None)
        if type(case).__module__ != "unittest.loader":
            found.append(case)
        elif error is not None:
            run.emit("error", failure=failure_of(getattr(error, CAUSE, None) or error))
    if run.only is not None:
        found = [case for case in found if test_id(run, case) in run.only]
    found.sort(key=lambda case: test_id(run, case) not in run.first)
    # Only pytest screens candidates in forks.
    return unittest.TestSuite([] if run.candidates else found)


def report_failed_start(error: BaseException | None) -> None:
    """Django loads settings and models, migrates and checks them before any test runs."""
    run = requested() if error and "django" in sys.modules else None
    if run and error:
        run.emit("error", failure=failure_of(error))


def listen() -> None:
    runner: Any = unittest.TextTestRunner
    loader: Any = unittest.loader
    own_run, own_stand_in = runner.run, loader._make_failed_test
    own_hook, own_exit = sys.excepthook, sys.exit

    def run_and_report(self: Any, test: Any) -> Any:
        run = requested()
        if run is None:
            return own_run(self, test)
        result = self._makeResult()
        bases = (Result, type(result)) if type(result) is not unittest.TestResult else (Result,)
        result.__class__ = type("Result", bases, {"darner_run": run})
        self._makeResult, self.failfast = lambda: result, run.screening
        # A runner that a test starts is none of Darner's business.
        runner.run, sys.exit = own_run, own_exit
        try:
            own_run(self, chosen(run, test))
        finally:
            runner.run = run_and_report
            del self._makeResult
        run.report_copy(imported_copy(run.copies))
        run.emit("end")
        # Failing tests are reported one by one, so the exit status is left to all other causes.
        result.failures, result.errors, result.unexpectedSuccesses = [], [], []
        return result

    def stand_in(name: str, error: BaseException, *rest: Any) -> Any:
        setattr(error, CAUSE, sys.exc_info()[1])
        return own_stand_in(name, error, *rest)

    def on_uncaught(kind: Any, error: BaseException, trace: Any) -> None:
        report_failed_start(error)
        own_hook(kind, error, trace)

    def on_exit(status: Any = None) -> Any:
        error = sys.exc_info()[1]
        report_failed_start(error if type(error).__name__ == "SystemCheckError" else None)
        own_exit(status)

    runner.run, loader._make_failed_test = run_and_report, stand_in
    sys.excepthook, sys.exit = on_uncaught, on_exit
