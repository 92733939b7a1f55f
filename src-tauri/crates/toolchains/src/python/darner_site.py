"""Python loads this as `sitecustomize`, so that unittest reports however the project starts it."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def load_the_hidden_module() -> None:
    """The environment or the project may have a `sitecustomize` of its own."""
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if "DARNER_REQUEST" in os.environ:
    import darner_bytecode  # noqa: F401 - first, so that it keeps the others too
    import darner_unittest

    darner_unittest.listen()
load_the_hidden_module()
