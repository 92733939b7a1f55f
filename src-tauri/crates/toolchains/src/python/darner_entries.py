"""Notices each call by which a test enters the project's code."""

from __future__ import annotations

import dis
import functools
import inspect
import os
import sys
import threading
from collections import Counter
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from darner_values import Opaque, home_of

# While these run, the object is only half made.
HALF_MADE = ("__new__", "__post_init__", "__del__")
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def name_of(code: CodeType) -> str:
    """With its class, where Python tells that."""
    return str(getattr(code, "co_qualname", code.co_name))


class Sources:
    """The project's own code, without its tests."""

    def __init__(self, request: dict[str, Any]) -> None:
        root = os.path.realpath(request["root"])
        self._paths = {os.path.join(root, path): path for path in request["sources"]}
        self._changed = {(file, name) for file, name in request["changed"]}
        if not hasattr(CodeType, "co_qualname"):
            self._changed = {(file, name.rpartition(".")[2]) for file, name in self._changed}
        self._files: dict[str, str | None] = {}

    def file_of(self, code: CodeType) -> str | None:
        name = code.co_filename
        if name not in self._files:
            self._files[name] = self._paths.get(os.path.realpath(name))
        return self._files[name]

    def is_changed(self, code: CodeType) -> bool:
        return (self.file_of(code), name_of(code)) in self._changed

    def may_see_the_change(self, code: CodeType) -> bool:
        """Any function of a file may read its changed constants."""
        return self.is_changed(code) or (self.file_of(code), "") in self._changed


@dataclass
class Entry:
    frame: FrameType
    module: str
    # Of a function, or of the receiver's class.
    name: str
    function: Any
    # None for a call to a function or to the class itself.
    method: str | None = None
    is_property: bool = False
    receiver: Any = None
    # How many of the first parameters the caller does not fill.
    bound: int = 0
    # How many such calls the test has made before.
    ordinal: int = 0

    def arguments(self) -> tuple[list[Any], dict[str, Any], dict[str, Any]]:
        """Those given by place, those given by name, and the defaults that were left alone."""
        signature = inspect.signature(self.function)
        placed: list[Any] = []
        named: dict[str, Any] = {}
        defaults: dict[str, Any] = {}
        has_rest = any(it.kind == it.VAR_POSITIONAL for it in signature.parameters.values())
        for parameter in list(signature.parameters.values())[self.bound :]:
            value, kind = self.frame.f_locals[parameter.name], parameter.kind
            needs_place = kind == parameter.POSITIONAL_ONLY or has_rest
            if kind == parameter.VAR_POSITIONAL:
                placed += value
            elif kind == parameter.VAR_KEYWORD:
                named.update(value)
            elif needs_place and kind != parameter.KEYWORD_ONLY:
                placed.append(value)
            elif value is parameter.default:
                defaults[parameter.name] = value
            elif defaults or kind == parameter.KEYWORD_ONLY:
                named[parameter.name] = value
            else:
                placed.append(value)
        return placed, named, defaults

    def name_of(self, value: object) -> str:
        """What the test calls an object."""
        caller = self.frame.f_back
        names = [name for name, it in (caller.f_locals if caller else {}).items() if it is value]
        plain = (name for name in names if name.isidentifier() and name != "self")
        return next(plain, type(value).__name__.lower())


def function_behind(member: Any, code: CodeType) -> Any:
    inner = inspect.getattr_static(member, "func", member)
    if isinstance(member, (property, staticmethod, classmethod)):
        inner = member.fget if isinstance(member, property) else member.__func__
    inner = inspect.unwrap(inner) if callable(inner) else None
    return inner if getattr(inner, "__code__", None) is code else None


def entry_at(frame: FrameType) -> Entry | None:
    """None for code that cannot be called by name, such as a lambda or a decorator's wrapper."""
    code, scope = frame.f_code, frame.f_globals
    own = code.co_name
    function = function_behind(scope.get(own), code)
    if function:
        return Entry(frame, scope["__name__"], own, function)
    first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
    kind = first if isinstance(first, type) else type(first)
    classes = [it for it in list(scope.values()) if isinstance(it, type)]
    for owner in (*kind.__mro__, *classes):
        member = vars(owner).get(own)
        function = function_behind(member, code)
        if not function:
            continue
        if isinstance(member, (staticmethod, classmethod)):
            bound = isinstance(member, classmethod)
            home = kind if bound else owner
            return Entry(frame, home_of(home), f"{home.__qualname__}.{own}", function, bound=bound)
        method = None if own == "__init__" else own
        module = scope["__name__"] if method and "<" in kind.__qualname__ else home_of(kind)
        is_property = isinstance(member, (property, functools.cached_property))
        return Entry(frame, module, kind.__qualname__, function, method, is_property, first, 1)
    return None


def has_returned(frame: FrameType) -> bool:
    """A profiler gets the same event when a function raises."""
    return dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN")


class EntryWatcher:
    """A profiler. What the project's code calls in turn is no entry."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.sources = Sources(request)
        self.test = ""
        self._counts: Counter[tuple[str, str | None]] = Counter()
        # By thread.
        self._outermost: dict[int, FrameType] = {}
        # A generator or a coroutine enters again each time that it is resumed.
        self._started: set[FrameType] = set()

    def start(self, test: str) -> None:
        self.test = test
        threading.setprofile(self._notice)
        sys.setprofile(self._notice)

    def stop(self) -> None:
        sys.setprofile(None)
        threading.setprofile(None)
        self._counts.clear()
        self._outermost.clear()
        self._started.clear()

    def entered(self, entry: Entry) -> None:
        """Before the function's first line."""

    def reached(self, outermost: FrameType) -> None:
        """The call has got to changed code."""

    def left(self, outermost: FrameType) -> None:
        """The call has ended or is suspended."""

    def _notice(self, frame: FrameType, event: str, _value: object) -> None:
        try:
            if event == "call" and self.sources.file_of(frame.f_code):
                self._called(frame)
            elif event == "return" and self._outermost.get(threading.get_ident()) is frame:
                self.left(self._outermost.pop(threading.get_ident()))
        except Exception:  # noqa: BLE001 - watching must not change a test's result
            return

    def _called(self, frame: FrameType) -> None:
        thread, code = threading.get_ident(), frame.f_code
        if thread not in self._outermost:
            try:
                is_silent = frame in self._started or code.co_name in HALF_MADE
                entry = None if is_silent else entry_at(frame)
            except Opaque:
                is_silent, entry = True, None
            if entry is None and not is_silent:
                return
            self._outermost[thread] = frame
            if code.co_flags & RESUMABLE:
                self._started.add(frame)
            if entry:
                entry.ordinal = self._counts[entry.name, entry.method]
                self._counts[entry.name, entry.method] += 1
                self.entered(entry)
        if self.sources.may_see_the_change(code):
            self.reached(self._outermost[thread])
