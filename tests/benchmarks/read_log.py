#!/usr/bin/env python3
"""Measure `darner parse` on generated logs of 20 MB and 200 MB. Give it a release build."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

MB = 1_000_000
SIZES = (20 * MB, 200 * MB)
SLOWEST_MB_PER_SECOND = 100
MOST_MEMORY = 100 * MB
WORST_RATIO = 12
LINES_BETWEEN_CRASHES = 1000

TRACEBACK = """\
Traceback (most recent call last):
  File "/usr/lib/python3.12/site-packages/flask/app.py", line 917, in dispatch_request
    return self.view_functions[rule.endpoint](**view_args)
  File "/app/library/views.py", line 31, in renew
    return fee(loan.kind)
  File "/app/library/loans.py", line 5, in fee
    return FEES[kind]
KeyError: 'film'"""

FAILED_TEST = """\
=================================== FAILURES ===================================
___________________________________ test_fee ___________________________________
tests/test_loans.py:12: in test_fee
    assert fee("book") == 3
E   assert 2 == 3
=========================== short test summary info ============================
FAILED tests/test_loans.py::test_fee - assert 2 == 3
======================== 1 failed, 900 passed in 61.20s ========================
##[error]Process completed with exit code 1."""


def stamp(n: int) -> str:
    return f"2026-03-01T10:{n // 60_000 % 60:02}:{n // 1000 % 60:02}.{n % 1000:03}4170Z"


def ci_step(n: int) -> Iterator[str]:
    yield f"##[group]Run make check PART={n}"
    yield "##[endgroup]"
    for i in range(n, n + 100):
        yield f"\x1b[1m\x1b[32m   Compiling\x1b[0m part-{i} v0.{i % 40}.1 (/ci/library/crates/p{i})"
        yield f"[INFO] Downloaded from central: https://repo.example/org/p{i}/p{i}.jar (48 kB)"
    for i in range(n, n + 400):
        yield f"tests/loans/test_part_{n}.py::test_renewal[case-{i}] PASSED           [{i % 100:3}%]"
        yield f"test loans::part_{n}::renews_a_loan_{i} ... ok"
    for i in range(n, n + 100):
        yield f"=== RUN   TestRenewal/case_{i}"
        yield f"--- PASS: TestRenewal/case_{i} (0.00s)"
    yield "============================= 400 passed in 12.04s ============================="


def github_job() -> Iterator[str]:
    lines = (line for n in count() for line in ci_step(n))
    return (f"{stamp(n)} {line}" for n, line in enumerate(lines))


def compose_services() -> Iterator[str]:
    for n in count():
        yield f'web-1    | 10.0.{n % 250}.7 - - [{stamp(n)}] "GET /loans/{n} HTTP/1.1" 200 {n % 9000}'
        yield f"db-1     | {stamp(n)} [27] LOG:  duration: 0.{n % 999} ms  statement: SELECT {n}"
        if n % (LINES_BETWEEN_CRASHES // 2) == 0:
            yield from (f"web-1    | {line}" for line in TRACEBACK.splitlines())


def json_lines() -> Iterator[str]:
    for n in count():
        entry = {"time": stamp(n), "level": "info", "file": "views.py", "msg": f"GET /loans/{n}"}
        if n % LINES_BETWEEN_CRASHES == 0:
            entry |= {"level": "error", "exc_info": TRACEBACK}
        yield json.dumps(entry)


# Each log holds exactly one defect: its lines, and what follows them.
LOGS: dict[str, tuple[Callable[[], Iterator[str]], str]] = {
    "GitHub job": (github_job, "".join(f"{stamp(0)} {it}\n" for it in FAILED_TEST.splitlines())),
    "compose": (compose_services, ""),
    "JSON lines": (json_lines, ""),
}


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int


def write_log(path: Path, lines: Iterator[str], ending: str, size: int) -> None:
    with path.open("w", encoding="utf-8") as log:
        while size > 0:
            size -= log.write(next(lines) + "\n")
        log.write(ending)


def parse(binary: str, log: Path) -> Run:
    started = time.perf_counter()
    with subprocess.Popen([binary, "parse", log, "--json"], stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, _, usage = os.wait4(process.pid, 0)
    wall_seconds = time.perf_counter() - started
    if not output or len(json.loads(output)["defects"]) != 1:
        sys.exit(f"The log's one defect was not found: {output[:500]!r}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(usage.ru_utime + usage.ru_stime, wall_seconds, peak_bytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("darner", help="the binary")
    parser.add_argument("--runs", type=int, default=3, help="of each log; the quickest counts")
    args = parser.parse_args()
    is_on_target = True
    for name, (lines, ending) in LOGS.items():
        runs = []
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                log = Path(folder, "log")
                write_log(log, lines(), ending, size)
                tries = [parse(args.darner, log) for _ in range(args.runs)]
            run = min(tries, key=lambda it: it.cpu_seconds)
            runs.append(run)
            print(
                f"{name:10} {size // MB:4} MB: {size / MB / run.cpu_seconds:4.0f} MB/s by CPU time,"
                f" {size / MB / run.wall_seconds:4.0f} MB/s by wall time,"
                f" peak {run.peak_bytes / MB:3.0f} MB"
            )
        small, large = runs
        ratio = large.cpu_seconds / small.cpu_seconds
        print(f"{name:10} ten times the size takes {ratio:.1f} times the CPU time", flush=True)
        is_on_target &= SIZES[1] / MB / large.cpu_seconds >= SLOWEST_MB_PER_SECOND
        is_on_target &= large.peak_bytes <= MOST_MEMORY and ratio <= WORST_RATIO
    print("On target." if is_on_target else "Off target.")
    return 0 if is_on_target else 1


if __name__ == "__main__":
    sys.exit(main())
