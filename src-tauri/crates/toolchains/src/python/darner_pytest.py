"""The pytest plugin through which Darner chooses tests and learns their results.

PYTEST_DONT_REWRITE: it has no assertions, and looking for them slows each run.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Generator
from typing import Any

import darner_bytecode  # First, so that it keeps the others too.
import pytest
from darner_coverage import leave_out_darner
from darner_fork import Screener
from darner_hang import Watch
from darner_ids import chance, steady_ids
from darner_report import Run, defining_file, describe, imported_copy, text

ATTACHED = "darner_failure"
CHECKS = "DARNER_PYTEST_CHECKS"
FILES = "darner_files"
COPIES = "darner_copies"
WATCH = "darner_watch"
STOPPED = "darner_stopped"
SHUFFLING_SEED = 1
# For each of its own tracebacks, pytest parses the whole file again.
MOST_FULL_TRACEBACKS = 20


def failure_in(report: Any) -> dict[str, Any]:
    output = report.longreprtext
    failure = getattr(report, ATTACHED, {"message": text(output), "frames": []})
    printed = "".join(f"\n--- {title}\n{body}" for title, body in report.sections)
    return {**failure, "output": text(output + printed)}


def describe_test_error(error: BaseException) -> dict[str, Any]:
    """doctest's exceptions hold the example, and tell nothing themselves."""
    if type(error).__name__ == "MultipleDoctestFailures":
        error = vars(error)["failures"][0]
    if type(error).__module__ != "doctest":
        return describe(error)
    facts = vars(error)
    test, example = facts["test"], facts["example"]
    if "exc_info" in facts:
        failure = describe(facts["exc_info"][1])
    else:
        source, want, got = example.source.strip(), example.want.strip(), facts["got"].strip()
        message = text(f"{source} gives {got}, not {want}")
        failure = {"error_type": "DocTestFailure", "message": message, "frames": []}
    line = (test.lineno or 0) + example.lineno + 1
    failure["frames"].append({"file": test.filename or "<doctest>", "line": line, "function": None})
    return failure


def files_of(item: Any) -> list[str]:
    """A doctest, or a linter's plugin, makes a test of a module that is not one."""
    file = str(getattr(item, "path", None) or item.fspath)
    if not isinstance(item, pytest.Function):
        return [] if file.endswith((".py", ".pyi")) else [file]
    return [file, *defining_file(item.obj, item.originalname or item.name)]


def with_and_without_case(test: str) -> set[str]:
    """An id without parameters stands for all cases of its test."""
    return {test, test.partition("[")[0]}


class Reporter:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._has_groups = False
        self._options: Any = None
        self._failures = 0
        self._phases: dict[str, list[Any]] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> None:
        options = self._options = config.option
        options.maxfail = 1 if self._run.screening else 0
        options.continue_on_collection_errors = True
        options.tbstyle = "no" if self._run.quiet else "short"
        if (self._run.only is not None or self._run.first) and hasattr(options, "numprocesses"):
            options.numprocesses, options.dist = 0, "no"
        self._has_groups = getattr(options, "dist", None) == "loadgroup"
        # The base and the patch must meet the same order and the same random numbers.
        if getattr(options, "randomly_seed", None) in ("default", "last"):
            options.randomly_seed = SHUFFLING_SEED
            if options.randomly_reorganize and not getattr(options, "numprocesses", None):
                self._run.emit("shuffled")

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: Any) -> None:
        root = str(session.config.rootdir)
        files = {os.path.join(root, test.partition("::")[0]) for test in self._run.only or ()}
        if files and all(map(os.path.isfile, files)):
            session.config.args = sorted(files)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._run.only is not None:
            chosen = set(self._run.only)
            items[:] = [item for item in items if chosen & with_and_without_case(item.nodeid)]
        first = set(self._run.first)
        items.sort(key=lambda item: item.nodeid not in first)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: Any) -> Generator[None, Any, None]:
        """Failing tests are reported one by one, so the exit status is left to all other causes."""
        yield
        if self._run.only is None:
            session.testsfailed = 0

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._run.emit("error", failure=failure_in(report))

    def report_load_error(self, error: BaseException, output: str) -> None:
        self._run.emit("error", failure={**describe(error), "output": text(output)})

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._run.start(self._test_id(nodeid))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        self._run.set_up(is_under_way=True)
        yield
        self._run.set_up(is_under_way=False)

    def pytest_assertrepr_compare(self, left: object, right: object) -> None:
        self._run.compared(left, right)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._run.collected(getattr(report, FILES, []))
        if report.failed and hasattr(report, "context"):
            self._run.emit("subtest_failed", test=self._test_id(report.nodeid))
        self._phases.setdefault(report.nodeid, []).append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        phases = self._phases.pop(nodeid, [])
        # A failure that a plugin retries is still a failure.
        failed = next((phase for phase in phases if not (phase.passed or phase.skipped)), None)
        stopped = getattr(phases[-1], STOPPED, None) if phases else None
        if stopped:
            self._run.finish(self._test_id(nodeid), "failed", {**stopped, "output": ""})
        elif failed is not None:
            self._run.finish(self._test_id(nodeid), "failed", failure_in(failed))
            self._failures += 1
            if self._failures == MOST_FULL_TRACEBACKS and self._options:
                self._options.tbstyle = "native"
        else:
            calls = [phase for phase in phases if phase.when == "call"]
            passed = bool(calls) and calls[-1].passed and not hasattr(calls[-1], "wasxfail")
            self._run.finish(self._test_id(nodeid), "passed" if passed else "skipped", None)

    def _test_id(self, nodeid: str) -> str:
        """Without the group that xdist appends, which a run in one process does not have."""
        is_grouped = self._has_groups and nodeid.rfind("@") > nodeid.rfind("]")
        return nodeid.rpartition("@")[0] if is_grouped else nodeid

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        """The workers load this plugin too, and then hide it from their tests."""
        os.environ.update(_started_with, **{CHECKS: "1" if self._run.checks else ""})

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[COPIES] = self._run.copies
        node.workerinput[WATCH] = self._run.hand_over_the_watch()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._run.report_copy(getattr(node, "workeroutput", {}).get(COPIES))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._run.report_copy(imported_copy(self._run.copies))
        all_passed, some_failed, none_found = 0, 1, 5
        if exitstatus in (all_passed, some_failed, none_found):
            self._run.emit("end")
        if darner_bytecode.FOLDER:
            # As it ends, pytest runs the collector several times.
            gc.freeze()


class WorkersWatch:
    """Stops a test that hangs in a worker of xdist, and says so on its last report."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        self._watch.start()
        self._watch.is_setting_up = True
        yield
        self._watch.is_setting_up = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        stopped = self._watch.stop() if call.when == "teardown" else None
        report = (yield).get_result()
        if stopped:
            setattr(report, STOPPED, describe(stopped))


if darner_bytecode.FOLDER:
    darner_bytecode.keep_rewritten_in(darner_bytecode.FOLDER)
_run = Run.requested()
_reporter = Reporter(_run) if _run else None
# Made now, since conftest.py may import the project.
_screener = Screener(_run, _run.candidates) if _run and _run.candidates else None
_options = os.environ.pop("DARNER_PYTEST_OPTIONS", None)
_started_with = {}
_has_drawn: set[str] = set()
if _options is not None:
    _started_with = {
        "DARNER_PYTEST_OPTIONS": _options,
        "PYTEST_ADDOPTS": os.environ.get("PYTEST_ADDOPTS", ""),
    }
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace(_options, "")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    # pytest-cov slows every run, and fails a run of a few tests for its low coverage.
    if not (_run.checks if _run else os.environ.get(CHECKS)):
        early_config.known_args_namespace.no_cov = True
    elif getattr(early_config.known_args_namespace, "cov_source", None):
        leave_out_darner()
    if _reporter:
        early_config.pluginmanager.register(_reporter)
    if _screener:
        early_config.pluginmanager.register(_screener)
    outcome = yield
    error = outcome.excinfo[1] if outcome.excinfo else None
    # pytest-django loads the project's settings and models here, and lets their errors through.
    if _reporter and error is not None and not isinstance(error, pytest.UsageError):
        _reporter.report_load_error(error.__cause__ or error, str(error))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    """Carried on the report, which also reaches the reporter from an xdist worker."""
    report = (yield).get_result()
    if call.when == "setup" and not _screener:
        setattr(report, FILES, files_of(item))
    if call.excinfo is not None and not _screener:
        setattr(report, ATTACHED, describe_test_error(call.excinfo.value))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    before = chance() if isinstance(collector, (pytest.Module, pytest.Class)) else None
    report = (yield).get_result()
    if before:
        # A class's cases may have been drawn when its module was imported.
        module = collector.nodeid.partition("::")[0]
        _has_drawn.update([module] if before != chance() else [])
        steady_ids(report.result or [], module in _has_drawn)
    raised = getattr(getattr(report, "call", None), "excinfo", None)
    if report.failed and raised is not None:
        error = raised.value
        cause = error.__cause__ if type(error).__name__ == "CollectError" else None
        setattr(report, ATTACHED, describe(cause or error))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    """Runs after the shuffle, and before the plugins that keep some tests in order."""
    if _run and _run.reversed:
        items.reverse()


def pytest_configure(config: Any) -> None:
    if hasattr(config, "workerinput"):
        # An xdist worker reads `-x` for itself, and would stop the run at its first failure.
        config.option.maxfail = 0
        if config.workerinput.get(WATCH):
            config.pluginmanager.register(WorkersWatch(Watch(*config.workerinput[WATCH])))


def pytest_sessionfinish(session: Any) -> None:
    config = session.config
    if hasattr(config, "workerinput"):
        config.workeroutput[COPIES] = imported_copy(config.workerinput.get(COPIES, []))
