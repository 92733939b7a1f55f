"""Writes down the calls that tests make. A line at the end of each watched module calls `watch`."""

from __future__ import annotations

import functools
import inspect
import json
import os
from collections import Counter
from collections.abc import Callable
from typing import Any

from darner_values import encode

MOST_CALLS_OF_A_FUNCTION = 200
MOST_STEPS = 8


def step_of(method: str | None, arguments: Any, named: dict[str, Any]) -> dict[str, Any] | None:
    try:
        pairs = [[name, encode(value)] for name, value in named.items()]
        return {"method": method, "arguments": encode(list(arguments)), "named": pairs}
    except Exception:  # noqa: BLE001 - recording must not change a test's result
        return None


class Recorder:
    def __init__(self, place: dict[str, str], log: str) -> None:
        self._place = place
        self._log = os.open(f"{log}{os.getpid()}", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._counts: Counter[tuple[str, Any]] = Counter()
        # By id: the object, which keeps its id taken, and the calls that made it what it is.
        self._histories: dict[int, tuple[object, list[Any]]] = {}
        self._busy: set[int] = set()

    def _write(self, name: str, steps: list[Any]) -> None:
        if None in steps or len(steps) > MOST_STEPS:
            return
        self._counts[name, steps[-1]["method"]] += 1
        if self._counts[name, steps[-1]["method"]] <= MOST_CALLS_OF_A_FUNCTION:
            line = json.dumps({**self._place, "name": name, "steps": steps})
            os.write(self._log, f"{line}\n".encode())

    def function(self, name: str, original: Callable[..., Any], skipped: int = 0) -> Any:
        @functools.wraps(original)
        def watched(*arguments: Any, **named: Any) -> Any:
            if self._counts[name, None] < MOST_CALLS_OF_A_FUNCTION:
                self._write(name, [step_of(None, arguments[skipped:], named)])
            return original(*arguments, **named)

        return watched

    def method(self, owner: type, name: str, original: Any, is_property: bool = False) -> Any:
        @functools.wraps(original)
        def watched(receiver: object, /, *arguments: Any, **named: Any) -> Any:
            key = id(receiver)
            if key in self._busy or type(receiver) is not owner:
                return original(receiver, *arguments, **named)
            step = step_of(None if name == "__init__" else name, arguments, named)
            if name == "__init__":
                self._histories[key] = (receiver, [])
            history = self._histories.get(key, (receiver, [None]))[1]
            step = step and {**step, "is_property": is_property}
            self._write(owner.__name__, [*history, step])
            self._busy.add(key)
            try:
                result = original(receiver, *arguments, **named)
            finally:
                self._busy.discard(key)
            if not is_property and len(history) <= MOST_STEPS:
                history.append(None if inspect.iscoroutine(result) else step)
            return result

        return watched

    def members(self, owner: Any) -> None:
        for name, member in list(vars(owner).items()):
            qualified = f"{owner.__name__}.{name}"
            if name.startswith("_"):
                continue
            if inspect.isfunction(member):
                setattr(owner, name, self.method(owner, name, member))
            elif isinstance(member, property) and member.fget:
                setattr(owner, name, member.getter(self.method(owner, name, member.fget, True)))
            elif isinstance(member, staticmethod):
                setattr(owner, name, staticmethod(self.function(qualified, member.__func__)))
            elif isinstance(member, classmethod):
                setattr(owner, name, classmethod(self.function(qualified, member.__func__, 1)))
        is_bare = owner.__init__ is object.__init__
        start = (lambda *_, **__: None) if is_bare else owner.__init__
        owner.__init__ = self.method(owner, "__init__", start)


def watch(scope: dict[str, Any], request: str) -> None:
    asked = json.loads(request)
    recorder = Recorder({"file": asked["file"], "module": scope["__name__"]}, asked["log"])
    for name in asked["names"]:
        found = scope.get(name)
        try:
            if inspect.isclass(found):
                recorder.members(found)
            elif callable(found):
                scope[name] = recorder.function(name, found)
        except (AttributeError, TypeError):
            continue  # A class that cannot be changed.
