"""Runs mypy from a copy of the cache that it made for the base.

mypy trusts a file whose size and date in whole seconds are as they were, and so can miss an edit.
Each tree therefore gets a date of its own, and mypy then compares the contents.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import sys

# Its exit status with no errors, and with some.
FINISHED = (0, 1)


def main(request_file: str, command: list[str]) -> int:
    with open(request_file, encoding="utf-8") as file:
        request = json.load(file)
    own, kept, date = request["cache"], request["kept"], request["date"]
    try:
        for path in request["sources"]:
            os.utime(path, (date, date), follow_symlinks=False)
    except OSError:
        return subprocess.call(command)
    if os.path.isdir(kept):
        shutil.copytree(kept, own)
        warm = subprocess.run(command, capture_output=True, check=False)
        if warm.returncode in FINISHED:
            sys.stdout.buffer.write(warm.stdout + warm.stderr)
            return warm.returncode
        # mypy may crash on its cache, which says nothing about the patch.
        shutil.rmtree(own)
    status = subprocess.call(command)
    # Only the base can write there. A run beside this one must not find half a cache.
    if not os.path.isdir(kept):
        with contextlib.suppress(OSError):
            os.rename(shutil.copytree(own, f"{kept}.{date}"), kept)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
