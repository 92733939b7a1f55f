"""Makes the calls that Darner asks for, and writes down what comes of each."""

from __future__ import annotations

import contextlib
import inspect
import io
import itertools
import json
import os
import re
import signal
import sys
from collections.abc import Iterator
from typing import Any

from darner_values import MOST_PARTS, Opaque, Speller, decode, encode, find, gist, home_of

# Seconds of processor time. Later hangs get less, so that they do not use up the run.
PATIENCE, SHORT_PATIENCE, PATIENT_HANGS = 0.3, 0.02, 2
LONGEST_WAIT = 1.0


class Overdue(BaseException):
    def __init__(self, is_busy: bool) -> None:
        self.is_busy = is_busy


def interrupt(number: int, _frame: object) -> None:
    raise Overdue(number == signal.SIGPROF)


@contextlib.contextmanager
def limited(seconds: float) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    signal.setitimer(signal.ITIMER_REAL, LONGEST_WAIT, LONGEST_WAIT)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


class Trial:
    """One input: the steps that lead up to a call, and the call."""

    def __init__(self, given: dict[str, Any], quote: str) -> None:
        self.speller = Speller(quote)
        self.name = self.speller.name(given["module"], given["name"])
        self.maker = find(given["module"], given["name"])
        self.variable = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.name).lower()
        if self.variable == self.name or not self.variable.isidentifier():
            self.variable = "subject"
        self.receiver: Any = None
        self.setup: list[str] = []
        *earlier, self.last = given["steps"]
        for step in earlier:
            made = self.perform(step, *self.arguments_of(step))
            if step["method"] is None:
                self.receiver = made
                self.setup.append(f"{self.variable} = {self.spelt(step)}")
            else:
                self.setup.append(self.spelt(step))
        self.arguments, self.named = self.arguments_of(self.last)
        self.verb, self.form = "returns", "{}"

    def arguments_of(self, step: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        return decode(step["arguments"]), {name: decode(it) for name, it in step["named"]}

    def perform(self, step: dict[str, Any], arguments: list[Any], named: dict[str, Any]) -> Any:
        callee = getattr(self.receiver, step["method"]) if step["method"] else self.maker
        return callee if step["is_property"] else callee(*arguments, **named)

    def spelt(self, step: dict[str, Any], arguments: str | None = None) -> str:
        callee = f"{self.variable}.{step['method']}" if step["method"] else self.name
        if arguments is None:
            arguments = self.speller.arguments(step["arguments"], step["named"])
        return callee if step["is_property"] else f"{callee}({arguments})"

    def slots(self) -> Iterator[tuple[str, str, Any]]:
        """Each argument with its keyword, and the variable that holds it if it can change."""
        placed = [("", f"argument_{n}", it) for n, it in enumerate(self.arguments, 1)]
        named = [(f"{name}=", f"given_{name}", it) for name, it in self.named.items()]
        for keyword, variable, value in placed + named:
            can_change = isinstance(value, (list, dict, set)) or type(value).__hash__ is None
            yield keyword, variable if can_change else "", value

    def state(self) -> dict[str, Any]:
        """What the call may change, by the expression that reads it."""
        state = {variable: encode(value) for _, variable, value in self.slots() if variable}
        for name, value in getattr(self.receiver, "__dict__", {}).items():
            if not name.startswith("_"):
                with contextlib.suppress(Opaque):
                    state[f"{self.variable}.{name}"] = encode(value)
        return state

    def holding(self) -> tuple[list[str], str]:
        """The set-up and the call, with a variable for each argument that can change."""
        setup, passed = list(self.setup), []
        for keyword, variable, value in self.slots():
            spelt = self.speller.spell(encode(value))
            setup += [f"{variable} = {spelt}"] if variable else []
            passed.append(keyword + (variable or spelt))
        return setup, self.spelt(self.last, ", ".join(passed))

    def result(self) -> Any:
        result = self.perform(self.last, self.arguments, self.named)
        if inspect.iscoroutine(result):
            self.form = f"{self.speller.name('asyncio', 'run')}({{}})"
            result = find("asyncio", "run")(result)
        if isinstance(result, Iterator):
            self.verb, self.form = "yields", f"list({self.form})"
            result = list(itertools.islice(result, MOST_PARTS))
        return result

    def encoded(self, result: Any) -> Any:
        try:
            return encode(result)
        except Opaque:
            fields = getattr(result, "__dict__", None)
            if callable(result) or not fields or isinstance(result, (dict, list, set, tuple)):
                raise
            self.verb, self.form = f"returns a {type(result).__name__} of", f"vars({self.form})"
            return encode(fields)

    def observe(self, patience: float) -> dict[str, Any]:
        before, (held_setup, held_call) = self.state(), self.holding()
        call = self.spelt(self.last)
        seen: dict[str, Any] = {"input": "\n".join([*self.setup, call])}
        printed = io.StringIO()
        try:
            with contextlib.redirect_stdout(printed), limited(patience):
                result = self.result()
        except Overdue as overdue:
            ending = "hangs" if overdue.is_busy and patience == PATIENCE else "slow"
            return {**seen, "ending": ending, "result": "does not finish", "gist": "hangs"}
        except (Exception, SystemExit) as error:  # noqa: BLE001 - any error is a result
            value = self.speller.name(home_of(type(error)), type(error).__qualname__)
            ending, said, essence = "raises", f"raises {value}", value
        else:
            datum = self.encoded(result)
            value = self.speller.spell(datum)
            ending, said, essence = "returns", f"{self.verb} {value}", gist(datum)
        after = self.state()
        afterwards = [[name, self.speller.spell(datum)] for name, datum in after.items()]
        for name, spelt in afterwards:
            if name not in before or before[name] != after[name]:
                said += f", and leaves {name.replace('argument_', 'argument ')} as {spelt}"
        shared = {"raises": ending == "raises", "value": value}
        example = {**shared, "imports": sorted(self.speller.imports)}
        return {
            **seen,
            "ending": ending,
            "result": said,
            "gist": essence,
            "state": gist(sorted(map(list, after.items()))),
            "printed": printed.getvalue()[:MOST_PARTS],
            "example": {**example, "setup": self.setup, "call": self.form.format(call)},
            "with_state": {
                **example,
                "setup": held_setup,
                "call": self.form.format(held_call),
                "afterwards": afterwards,
            },
        }


def load(root: str, file: str, module: str) -> bool:
    """Imports the module as the tests did, and says whether that gave this very file."""
    path = os.path.join(root, file)
    depth = module.count(".") + 1 + file.endswith("__init__.py")
    sys.path.insert(0, os.path.normpath(os.path.join(path, *[os.pardir] * depth)))
    try:
        return os.path.samefile(find(module, "__file__"), path)
    except (Exception, SystemExit):  # noqa: BLE001 - importing runs the project's code
        return False


def observe(given: dict[str, Any], quote: str, patience: float) -> dict[str, Any]:
    try:
        with limited(patience):
            trial = Trial(given, quote)
    except Overdue:
        return {"ending": "slow"}
    except (Exception, SystemExit):  # noqa: BLE001 - a constructor may refuse varied arguments
        return {"ending": "unbuilt"}
    try:
        return trial.observe(patience)
    except Exception:  # noqa: BLE001 - reading a result runs the project's code
        return {"ending": "opaque"}


def main(request_file: str) -> None:
    with open(request_file, encoding="utf-8") as source:
        request = json.load(source)
    sys.path.insert(0, os.getcwd())
    modules = {(given["file"], given["module"]) for _, given in request["inputs"]}
    loaded = {file for file, module in sorted(modules) if load(request["root"], file, module)}
    signal.signal(signal.SIGPROF, interrupt)
    signal.signal(signal.SIGALRM, interrupt)
    hangs = 0
    with open(request["report"], "w", buffering=1, encoding="utf-8") as report:
        for index, given in request["inputs"]:
            patience = PATIENCE if hangs < PATIENT_HANGS else SHORT_PATIENCE
            seen = {"ending": "unbuilt"}
            if given["file"] in loaded:
                seen = observe(given, request["quote"], patience)
            hangs += seen["ending"] in ("hangs", "slow")
            report.write(json.dumps([index, seen]) + "\n")
    # A thread that a call left behind must not keep the process alive.
    os._exit(0)


main(sys.argv[1])
