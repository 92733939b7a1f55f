"""Keeps compiled modules from one short run to the next.

Python's own cache goes by a file's size and whole seconds, and so can miss an edit. This one goes
by the content. The run that decides a verdict does not use it.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import hashlib
import marshal
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

# Held from the start, since tests replace such functions with mocks.
_open, _replace, _stat, _process, _digest = open, os.replace, os.stat, os.getpid, hashlib.sha256


def compiled(folder: str, facts: object, source: bytes, make: Callable[[], CodeType]) -> CodeType:
    key = _digest(ascii((sys.version, sys.flags.optimize, facts)).encode() + source).hexdigest()
    with contextlib.suppress(OSError), _open(f"{folder}/{key}", "rb") as file:
        known: CodeType = marshal.loads(file.read())
        return known
    code = make()
    # Each sandbox numbers its own processes, so two runs may choose the same draft.
    draft = f"{folder}/{key}.{_process()}"
    with contextlib.suppress(OSError):
        with _open(draft, "xb") as written:
            written.write(marshal.dumps(code))
        _replace(draft, f"{folder}/{key}")
    return code


def keep_in(folder: str) -> None:
    loader: Any = SourceFileLoader
    own_compile = loader.source_to_code

    def compile_once(self: Any, data: Any, path: Any, *rest: Any, **named: Any) -> Any:
        def make() -> Any:
            return own_compile(self, data, path, *rest, **named)

        is_plain = type(self) is loader and type(data) is bytes and not rest and not named
        return compiled(folder, path, data, make) if is_plain else make()

    loader.source_to_code = compile_once


def keep_rewritten_in(folder: str) -> None:
    """The same for the modules whose assertions pytest rewrites."""
    rewriter: Any = sys.modules.get("_pytest.assertion.rewrite")
    own_rewrite: Any = getattr(rewriter, "_rewrite_test", None)

    def rewrite_once(path: Any, config: Any) -> Any:
        with _open(path, "rb") as file:
            source = file.read()
        facts = ("rewritten", str(path))
        return _stat(path), compiled(folder, facts, source, lambda: own_rewrite(path, config)[1])

    # Since version 5, it takes a path and the configuration.
    if own_rewrite and own_rewrite.__code__.co_varnames[:2] == ("fn", "config"):
        rewriter._rewrite_test = rewrite_once


# Set for a short run.
FOLDER = os.environ.pop("DARNER_COMPILED", None)
if FOLDER:
    keep_in(FOLDER)
    # The collector would walk all of the runner's objects, and at the end all of the project's.
    gc.freeze()
    atexit.register(gc.freeze)
