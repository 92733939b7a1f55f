"""Measures how soon a watched log is a queued defect, and what an idle watcher costs.

Usage: python3 tests/benchmarks/watch.py target/release/darner
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOGS = 20
IDLE_SECONDS = 60
FOLDERS = 500


def cpu_seconds(pid: int) -> float:
    """Of the process and of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def count(home: Path, rows: str) -> int:
    with sqlite3.connect(home / "darner.db") as database:
        return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])


def wait_for(home: Path, rows: str, wanted: int) -> None:
    deadline = time.monotonic() + 120
    while count(home, rows) != wanted:
        if time.monotonic() > deadline:
            sys.exit(f"There never were {wanted} {rows}.")
        time.sleep(0.01)


def make_repository(root: Path) -> None:
    for number in range(FOLDERS):
        (root / f"part{number}").mkdir(parents=True)
        (root / f"part{number}/code.py").write_text("VALUE = 1\n")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *identity, *arguments], cwd=root, check=True)


def seconds_to_queue(home: Path, logs: Path, number: int) -> float:
    started = time.monotonic()
    (logs / f"app{number}.log").write_text(
        "Traceback (most recent call last):\n"
        f'  File "/app/part{number}/code.py", line 1, in main\n'
        "KeyError: 'total'\n"
    )
    wait_for(home, "jobs WHERE defect_id IS NOT NULL", number + 1)
    return time.monotonic() - started


def measure(darner: Path, scratch: Path) -> None:
    root, logs, home = scratch / "repository", scratch / "logs", scratch / "home"
    make_repository(root)
    logs.mkdir()
    os.environ["DARNER_HOME"] = str(home)
    for feed in (["logs", str(logs)], ["commits", "--on-save"]):
        subprocess.run([darner, "connect", *feed], cwd=root, check=True)
    watcher = subprocess.Popen(
        [darner, "watch"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        wait_for(home, "sources WHERE health <> '{}'", 2)
        delays = [seconds_to_queue(home, logs, number) for number in range(LOGS)]
        print(
            f"From a log to a queued defect, {LOGS} times: "
            f"median {statistics.median(delays):.2f} s, worst {max(delays):.2f} s"
        )
        wait_for(home, "jobs WHERE state IN ('queued', 'running')", 0)
        before = cpu_seconds(watcher.pid)
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(watcher.pid) - before) / IDLE_SECONDS
        print(f"Idle for {IDLE_SECONDS} s over {FOLDERS} folders: {share:.2%} of a core")
    finally:
        watcher.terminate()
        watcher.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(sys.argv[1]).resolve(), Path(folder))
