"""Starts pytest for a short run, without the garbage collector's walks over pytest's own objects.

They would take a third of such a run. The project's code meets the collector as usual.
"""

import gc
import importlib
import runpy

if __name__ == "__main__":
    was_collecting = gc.isenabled()
    gc.disable()
    # Only now, and first, so that it keeps pytest's modules too.
    importlib.import_module("darner_bytecode")
    importlib.import_module("pytest")
    gc.freeze()
    if was_collecting:
        gc.enable()
    runpy.run_module("pytest", run_name="__main__", alter_sys=True)
