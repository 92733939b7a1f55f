"""Stops a test that computes on and on, so that it fails where it is and the run goes on."""

from __future__ import annotations

import contextlib
import signal
import time
from types import CodeType, FrameType

# A suite with slow tests gets more patience.
TIMES_THE_SLOWEST = 10
# In seconds. It is also the patience with a function that has hung before.
TICK = 0.25

# Held from the start, since tests replace such functions with mocks.
_set_timer, _now = signal.setitimer, time.monotonic


class DarnerHang(BaseException):
    """No `except Exception` of the project's catches it."""


class Watch:
    """It counts the time on a processor, so a test that waits is left alone."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._started = 0.0
        self._computed = 0.0
        self._has_hung = False
        self._hung_in: set[CodeType] = set()

    def start(self) -> None:
        self._started, self._has_hung = _now(), False
        self._computed = TICK if self._hung_in else self._patience
        # Only the main thread can set a handler.
        with contextlib.suppress(ValueError):
            signal.signal(signal.SIGVTALRM, self._look)
            _set_timer(signal.ITIMER_VIRTUAL, self._computed, TICK)

    def stop(self) -> None:
        _set_timer(signal.ITIMER_VIRTUAL, 0)
        if not self._has_hung:
            self._patience = max(self._patience, TIMES_THE_SLOWEST * (_now() - self._started))

    def _look(self, _number: int, frame: FrameType | None) -> None:
        is_due = min(self._computed, _now() - self._started) >= self._patience
        self._computed += TICK
        stack = []
        while frame:
            stack.append(frame.f_code)
            frame = frame.f_back
        # The runner may take its time to describe the failure.
        if not self._has_hung and (is_due or self._hung_in.intersection(stack)):
            self._has_hung = True
            self._hung_in.update(stack[:1])
            raise DarnerHang
