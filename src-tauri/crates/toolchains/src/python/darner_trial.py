"""Makes one call, and says what comes of it."""

from __future__ import annotations

import contextlib
import dis
import inspect
import io
import itertools
import re
import signal
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from darner_entries import Entry, Sources
from darner_values import (
    MOST_PARTS,
    Opaque,
    Speller,
    decode,
    encode,
    fields_of,
    find,
    gist,
    public_fields,
    sketch,
)

# In seconds of processor time. Less than this is too little to call something a hang.
PATIENCE = 0.3
# In seconds. A call waits if it computes for less than LEAST_WORK between two looks, twice in a row.
BETWEEN_LOOKS, LEAST_WORK = 0.4, 0.004

# Held from the start, since tests replace the clocks with mocks.
_process_time = time.process_time


class Overdue(BaseException):
    def __init__(self, is_busy: bool) -> None:
        self.is_busy = is_busy


def interrupt_overdue_calls(tell_of_life: Callable[[], object]) -> None:
    """On a busy machine a call gets little of a core. It keeps its time while it computes at all."""
    used, was_idle = _process_time(), False

    def on_the_clock(_number: int, _frame: object) -> None:
        nonlocal used, was_idle
        before, used = used, _process_time()
        # One look proves nothing: the whole machine may have stood still.
        is_idle = used - before < LEAST_WORK
        if is_idle and was_idle:
            was_idle = False
            raise Overdue(is_busy=False)
        was_idle = is_idle
        tell_of_life()

    def on_the_processor(_number: int, _frame: object) -> None:
        raise Overdue(is_busy=True)

    signal.signal(signal.SIGALRM, on_the_clock)
    signal.signal(signal.SIGPROF, on_the_processor)


@contextlib.contextmanager
def limited(seconds: float) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    signal.setitimer(signal.ITIMER_REAL, BETWEEN_LOOKS, BETWEEN_LOOKS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


class Trial:
    """One input: the steps that lead up to a call, and the call."""

    def __init__(self, given: dict[str, Any], quote: str, entry: Entry) -> None:
        """`entry` is the test's own call, from which all that is held is taken."""
        self.speller = Speller(quote)
        self.entry = entry
        self.is_held = self.is_partial = False
        self.receiver: Any = None
        if given["steps"][0]["method"]:
            self.receiver, self.is_held = entry.receiver, True
            self.variable = entry.name_of(entry.receiver)
        else:
            self.name = self.speller.name(given["module"], given["name"])
            self.maker = find(given["module"], given["name"])
            self.variable = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.name).lower()
            if self.variable == self.name or not self.variable.isidentifier():
                self.variable = "subject"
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
        placed = [self.value_of(it) for it in step["arguments"]]
        return placed, {name: self.value_of(it) for name, it in step["named"]}

    def value_of(self, datum: Any) -> Any:
        if not (isinstance(datum, dict) and "held" in datum):
            return decode(datum)
        self.is_held = True
        (placed, named, _), place = self.entry.arguments(), datum["held"]
        return placed[int(place)] if place.isdigit() else named[place]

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
        values = {variable: value for _, variable, value in self.slots() if variable}
        for name, value in public_fields(self.receiver).items():
            values[f"{self.variable}.{name}"] = value
        if isinstance(self.receiver, list):
            values[f"list({self.variable})"] = list(self.receiver)
        state = {}
        for expression, value in values.items():
            with contextlib.suppress(Opaque):
                state[expression] = encode(value)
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
        with contextlib.suppress(Opaque):
            return encode(result)
        fields = fields_of(result)
        if fields and not callable(result) and not isinstance(result, (dict, list, set, tuple)):
            with contextlib.suppress(Opaque):
                datum = encode(fields)
                self.verb = f"returns a {type(result).__name__} of"
                self.form = f"vars({self.form})"
                return datum
        self.is_partial = True
        return {"shown": sketch(result)}

    def observe(self, patience: float, sources: Sources) -> dict[str, Any]:
        before = self.state()
        held_setup, held_call = ([], "") if self.is_held else self.holding()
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
            seen.update(origin_of(error, sources))
            value = self.speller.name(type(error).__module__, type(error).__qualname__)
            ending, said, essence = "raises", f"raises {value}", value
        else:
            datum = self.encoded(result)
            value = self.speller.spell(datum)
            ending, said, essence = "returns", f"{self.verb} {value}", gist(datum)
        after = self.state()
        afterwards = [[name, self.speller.spell(datum)] for name, datum in after.items()]
        for name, spelt in afterwards:
            if name not in before or before[name] != after[name]:
                if name.startswith(("argument_", "given_")):
                    seen["changes_an_argument"] = True
                said += f", and leaves {name.replace('argument_', 'argument ')} as {spelt}"
        seen.update(ending=ending, result=said, gist=essence, is_partial=self.is_partial)
        seen.update(state=gist(sorted(map(list, after.items()))))
        seen.update(printed=printed.getvalue()[:MOST_PARTS])
        if self.is_held or self.is_partial or "<locals>" in value:
            return seen
        imports = sorted(self.speller.imports)
        example = {"raises": ending == "raises", "value": value, "imports": imports}
        return {
            **seen,
            "example": {**example, "setup": self.setup, "call": self.form.format(call)},
            "with_state": {
                **example,
                "setup": held_setup,
                "call": self.form.format(held_call),
                "afterwards": afterwards,
            },
        }


def origin_of(error: BaseException, sources: Sources) -> dict[str, Any]:
    """Its innermost line in the project, and whether that line is a `raise` or an `assert`."""
    steps = list(traceback.walk_tb(error.__traceback__))
    places = [(sources.file_of(frame.f_code), line) for frame, line in steps]
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    is_raised = last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return {
        "place": next((place for place in reversed(places) if place[0]), None),
        "is_refusal": bool(is_raised and places[-1][0]),
    }
