"""Starts coverage.py so that Darner's own modules count for nothing in the project's threshold."""

import importlib
import os
import sys
from typing import Any


def leave_out_darner() -> None:
    measurer = importlib.import_module("coverage").Coverage
    own_start = measurer.start

    def start(self: Any) -> None:
        darner = os.path.join(os.path.dirname(__file__), "*")
        self.set_option("run:omit", [*(self.get_option("run:omit") or ()), darner])
        own_start(self)

    measurer.start = start


if __name__ == "__main__":
    leave_out_darner()
    sys.exit(importlib.import_module("coverage.cmdline").main())
