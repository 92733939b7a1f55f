"""Runs unittest with the given arguments, and tells Darner each test's result."""

from __future__ import annotations

import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

from darner_report import Run, defining_file, describe, imported_copy, text


def test_id(test: unittest.TestCase) -> str:
    """In pytest's form, so that a test keeps its id whichever of the two runs it."""
    module = sys.modules.get(type(test).__module__)
    file = os.path.relpath(getattr(module, "__file__", None) or os.sep, FOLDER)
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


def cases(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


class Loader(unittest.TestLoader):
    def _get_module_from_name(self, name: str) -> Any:
        try:
            __import__(name)
        except unittest.SkipTest:
            raise
        except Exception as error:
            RUN.emit("error", failure=failure_of(error))
            raise
        return sys.modules[name]


class Result(unittest.TextTestResult):
    outcome = "skipped"
    failure: dict[str, Any] | None = None

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.outcome, self.failure = "skipped", None
        RUN.collected(files_of(test))
        RUN.start(test_id(test))

    def stopTest(self, test: unittest.TestCase) -> None:
        RUN.finish(test_id(test), "failed" if self.failure else self.outcome, self.failure)
        super().stopTest(test)

    def addSuccess(self, test: unittest.TestCase) -> None:
        super().addSuccess(test)
        self.outcome = "passed"

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addFailure(test, err)
        self.failure = self.failure or failure_of(err[1])

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        if isinstance(test, unittest.TestCase):
            self.failure = self.failure or failure_of(err[1])
        else:
            # A class's or a module's set-up failed, so its tests never start.
            RUN.emit("error", failure=failure_of(err[1]))

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err is not None:
            RUN.emit("subtest_failed", test=test_id(test))
            self.failure = self.failure or failure_of(err[1])

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        super().addUnexpectedSuccess(test)
        self.failure = failure_of(AssertionError("it passes, but is marked as expected to fail"))


class Runner(unittest.TextTestRunner):
    resultclass: Any = Result

    def run(self, test: Any) -> Any:
        # The loader stands in a test for each module that it could not import.
        found = [case for case in cases(test) if type(case).__module__ != "unittest.loader"]
        if RUN.only is not None:
            found = [case for case in found if test_id(case) in RUN.only]
        found.sort(key=lambda case: test_id(case) not in RUN.first)
        self.failfast = RUN.screening
        result = super().run(unittest.TestSuite(found))
        RUN.report_copy(imported_copy(RUN.copies))
        RUN.emit("end")
        return result


FOLDER = os.getcwd()
RUN = Run(os.environ.pop("DARNER_REQUEST"))
# Failing tests are reported one by one, so the exit status is left to all other causes.
unittest.main(module=None, testLoader=Loader(), testRunner=Runner, exit=False)
