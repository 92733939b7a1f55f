"""Writes down the calls by which tests get to the changed code, and the lines that they run there."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from types import FrameType
from typing import Any

from darner_entries import RESUMABLE, Entry, EntryWatcher
from darner_values import Opaque, encode, fields_of

MOST_CALLS_OF_A_FUNCTION = 200
MOST_STEPS = 8

# Held from the start, since tests replace such functions with mocks.
_write, _encode = os.write, json.JSONEncoder().encode


def plain(value: object) -> list[Any]:
    """Holds the value's datum, unless it has none."""
    try:
        return [encode(value)]
    except Opaque:
        return []


def fingerprint(receiver: Any) -> object:
    fields = fields_of(receiver).items()
    items = list.copy(receiver) if isinstance(receiver, list) else []
    return [(name, plain(value) or id(value)) for name, value in fields], list(map(id, items))


def step_of(entry: Entry) -> dict[str, Any]:
    """An argument that is no plain data is held: a replay takes it from the running test."""

    def datum(place: int | str, value: object) -> Any:
        return next(iter(plain(value)), {"held": str(place), "shown": entry.name_of(value)})

    placed, named, defaults = entry.arguments()
    return {
        "method": entry.method,
        "is_property": entry.is_property,
        "arguments": [datum(place, value) for place, value in enumerate(placed)],
        "named": [[name, datum(name, value)] for name, value in named.items()],
        "defaults": [[name, it] for name, value in defaults.items() for it in plain(value)],
    }


def is_plain(step: dict[str, Any]) -> bool:
    given = [*step["arguments"], *(datum for _, datum in step["named"])]
    return not any(isinstance(it, dict) and "held" in it for it in given)


class Recorder(EntryWatcher):
    def __init__(self, request: dict[str, Any]) -> None:
        super().__init__(request)
        self._log = os.open(request["report"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        self._written: Counter[tuple[str, str | None]] = Counter()
        self._unwritten: dict[FrameType, dict[str, Any]] = {}
        self._running: dict[FrameType, tuple[object, list[Any]]] = {}
        # By id: the object, which keeps its id taken, the calls that made it, and how they left it.
        self._histories: dict[int, tuple[object, list[Any], object]] = {}
        self._lines: set[tuple[str | None, int]] = set()

    def start(self, test: str) -> None:
        super().start(test)
        sys.settrace(self._trace)

    def stop(self) -> None:
        sys.settrace(None)
        super().stop()
        ran = {"test": self.test, "lines": [it for it in self._lines if all(it)]}
        _write(self._log, f"{_encode(ran)}\n".encode())
        self._lines.clear()

    def _trace(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            self._lines.add((self.sources.file_of(frame.f_code), frame.f_lineno))
        return self._trace if event != "call" or self.sources.is_changed(frame.f_code) else None

    def entered(self, entry: Entry) -> None:
        if self._written[entry.name, entry.method] >= MOST_CALLS_OF_A_FUNCTION:
            return
        step = step_of(entry)
        history = self._history_of(entry.receiver) if entry.method else []
        steps = [*history, step]
        self._unwritten[entry.frame] = {
            "file": self.sources.file_of(entry.frame.f_code),
            "module": entry.module,
            "name": entry.name,
            "steps": steps,
            "moment": [self.test, entry.ordinal],
        }
        can_be_repeated = is_plain(step) and not entry.frame.f_code.co_flags & RESUMABLE
        if entry.receiver is not None and steps[0]["method"] is None and can_be_repeated:
            self._running[entry.frame] = (entry.receiver, history if entry.is_property else steps)

    def reached(self, outermost: FrameType) -> None:
        call = self._unwritten.pop(outermost, None)
        if call:
            self._written[call["name"], call["steps"][-1]["method"]] += 1
            _write(self._log, f"{_encode(call)}\n".encode())

    def left(self, outermost: FrameType) -> None:
        if not outermost.f_code.co_flags & RESUMABLE:
            self._unwritten.pop(outermost, None)
        if outermost in self._running:
            receiver, steps = self._running.pop(outermost)
            self._histories[id(receiver)] = (receiver, steps, fingerprint(receiver))

    def _history_of(self, receiver: Any) -> list[Any]:
        """The calls that make such an object. Empty if it must be taken from the running test."""
        _, steps, state = self._histories.pop(id(receiver), (None, [], None))
        if steps and len(steps) < MOST_STEPS and state == fingerprint(receiver):
            return steps
        is_bare = type(receiver).__init__ is object.__init__ and fingerprint(receiver) == ([], [])
        made = [{"arguments": [], "named": []}] if is_bare else plain(receiver)
        return [{"method": None, **it} for it in made if "arguments" in it]
