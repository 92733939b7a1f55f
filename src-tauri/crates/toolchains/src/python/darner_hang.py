"""Stops a test that computes on and on, so that it fails where it is and the run goes on."""

from __future__ import annotations

import contextlib
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

# In seconds on a processor, so a test that waits is left alone.
TICK = 0.25
EQUAL_PASSES = 100

# Held from the start, since tests replace such functions with mocks.
_set_timer, _now = signal.setitimer, time.monotonic


class DarnerHang(BaseException):
    """The test has used up the patience. No `except Exception` of the project's catches this."""


class DarnerEndlessLoop(DarnerHang):
    """The test is sure to go on for ever."""


class Watch:
    def __init__(self, patience: float, root: str) -> None:
        self._patience = patience
        self._root = root
        self._started = self._computed = 0.0
        self._states: dict[int, str | None] = {}
        self._own_tracer: list[Any] = []
        self._raised: DarnerHang | None = None
        # Shared fixtures may take long, and must not be left half made.
        self.is_setting_up = False
        # Called at each tick.
        self.when_busy: Callable[[], None] = lambda: None

    def start(self) -> None:
        self._started, self._computed, self._states = _now(), 0.0, {}
        # Only the main thread can set a handler.
        with contextlib.suppress(ValueError):
            signal.signal(signal.SIGVTALRM, self._look)
            signal.siginterrupt(signal.SIGVTALRM, False)
            _set_timer(signal.ITIMER_VIRTUAL, TICK, TICK)

    def stop(self) -> DarnerHang | None:
        """What was raised in the test, which may have caught it."""
        _set_timer(signal.ITIMER_VIRTUAL, 0)
        self._stop_tracing()
        raised, self._raised = self._raised, None
        return raised

    def _look(self, _number: int, frame: FrameType | None) -> None:
        self.when_busy()
        self._computed += TICK
        if self.is_setting_up:
            self._started, self._computed = _now(), 0.0
        elif self._computed >= self._patience and _now() - self._started >= self._patience / 2:
            self._raise(DarnerHang())
        file = frame.f_code.co_filename if frame else ""
        if frame and file.startswith(self._root) and "site-packages" not in file:
            self._compare_states(frame)

    def _compare_states(self, frame: FrameType) -> None:
        # Imported late, since few tests compute for so long.
        from darner_loop import loops_around

        loops = loops_around(frame.f_code.co_filename, frame.f_lineno or 0)
        earlier, self._states = self._states, {it.first_line: it.state(frame) for it in loops}
        for loop in loops:
            state = self._states[loop.first_line]
            if state and state == earlier.get(loop.first_line) and not self._own_tracer:
                self._follow(frame, loop)

    def _follow(self, frame: FrameType, loop: Any) -> None:
        """Two looks may have met one long pass, so now it looks at each pass."""
        states: list[str | None] = []

        def on_event(frame: FrameType, event: str, _argument: object) -> Any:
            if event == "line" and frame.f_lineno == loop.first_line:
                states.append(loop.state(frame))
                if not states[0] or states[0] != states[-1]:
                    self._stop_tracing()
                    return frame.f_trace
                if len(states) == EQUAL_PASSES:
                    self._raise(DarnerEndlessLoop())
            return on_event

        self._own_tracer = [sys.gettrace(), frame, frame.f_trace]
        sys.settrace(lambda *_: None)
        frame.f_trace = on_event

    def _stop_tracing(self) -> None:
        if self._own_tracer:
            tracer, frame, of_frame = self._own_tracer
            self._own_tracer, frame.f_trace = [], of_frame
            sys.settrace(tracer)

    def _raise(self, error: DarnerHang) -> NoReturn:
        self._raised = self._raised or error
        # The runner then describes the failure, which takes time too.
        self._started, self._computed = _now(), -1.0
        raise error
