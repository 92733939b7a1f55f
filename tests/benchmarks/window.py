"""Times the window on 10,000 defects and 100,000 candidates, beside an empty Tauri window.

Usage: cargo build --release --workspace --bins --examples
       python3 tests/benchmarks/window.py target/release

One defect and its proofs are real. The others are copies of its rows.
"""

import contextlib
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from webdriver import Window, opened

DEFECTS = 10_000
CANDIDATES_EACH = 10
DIFF_LINES = 5000
LOG_BYTES = 50_000_000
RUNS = 5
DRAW_DIRECTLY = {"WEBKIT_DISABLE_DMABUF_RENDERER": "1"}
SOURCE = "def is_free(total):\n    return total > 50\n"
TESTS = """import unittest, shipping
class Shipping(unittest.TestCase):
    def test_limit(self):
        self.assertEqual([shipping.is_free(it) for it in (49, 50)], [False, True])
"""

# The pause is a quick reviewer's.
NEXT_ITEM = """
const times = [];
for (let item = 0; item < 30; item++) {
  const was = one(".item-header code").textContent, started = performance.now();
  press("j");
  await until(() => one(".hunk") && one(".item-header code").textContent !== was);
  await new Promise((painted) => setTimeout(painted));
  times.push(performance.now() - started);
  await new Promise((resume) => setTimeout(resume, 300));
}
return times;
"""
SCROLL = """
const times = [];
for (let step = 0, last = await frame(); step < 180; step++) {
  one(%r).scrollTop += 60;
  const now = await frame();
  times.push(now - last);
  last = now;
}
return times;
"""


def verified(darner: Path, home: Path, repository: Path, lines: int) -> Any:
    """A real candidate, which adds so many lines besides its fix."""

    def git(*arguments: str) -> str:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=repository, text=True)

    repository.mkdir()
    (repository / "shipping.py").write_text(SOURCE)
    (repository / "test_shipping.py").write_text(TESTS)
    (repository / "darner.toml").write_text("test = 'python3 -m unittest'\n")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", repository.name)
    more = "".join(
        f"RATE_{it} = max({it}, len('zone {it}'))  # per parcel\n" for it in range(lines)
    )
    (repository / "shipping.py").write_text(SOURCE.replace(">", ">=") + more)
    diff = git("diff")
    git("checkout", "-q", ".")
    done = subprocess.run(
        [darner, "verify", "--patch", "-", "--json", "--repo", repository],
        env=os.environ | {"DARNER_HOME": str(home)},
        input=diff,
        capture_output=True,
        text=True,
        check=False,
    )
    return json.loads(done.stdout)


def multiply(database: sqlite3.Connection, candidate: Any) -> None:
    def row(table: str, column: str, value: str) -> dict[str, Any]:
        found = database.execute(f"SELECT * FROM {table} WHERE {column} = ?", [value]).fetchone()
        return {key: it for key, it in dict(found).items() if key not in ("monday", "sequence")}

    def add(table: str, row: dict[str, Any], **changed: object) -> None:
        marks = ", ".join("?" * len(row))
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})"
        database.execute(insert, [*(row | changed).values()])

    database.row_factory = sqlite3.Row
    defect = row("defects", "id", candidate["defect_id"])
    patch = row("candidates", "id", candidate["id"])
    proof = row("proofs", "candidate_id", candidate["id"])
    for number in range(DEFECTS):
        name, seen = f"{number:08x}", defect["last_seen"] - number * 60_000
        add("defects", defect, id=name, title=f"test_shipping.py::test_{number}", last_seen=seen)
        for position in range(CANDIDATES_EACH):
            own = f"c{name}{position}"
            add("candidates", patch, id=own, defect_id=name, position=position)
            add("proofs", proof, id=own, candidate_id=own)


def start(window: Window, shown: str) -> tuple[float, float]:
    """Seconds until `shown` is drawn, and the memory two seconds later."""
    window.run(f"await until(() => one({shown!r})); await frame()")
    seconds = time.monotonic() - window.started
    time.sleep(2)
    return seconds, window.mebibytes()


def report(what: str, times: list[float]) -> None:
    slow = statistics.quantiles(times, n=20)[-1]
    print(f"{what}: median {statistics.median(times):.0f} ms, 95% within {slow:.0f} ms", flush=True)


def measure_first_start(build: Path, home: Path) -> None:
    """It works out each row's best patch, as after an upgrade or a change of the settings."""
    missing = "SELECT count(*) FROM leads WHERE lead IS NULL"
    with (
        contextlib.closing(sqlite3.connect(home / "darner.db")) as database,
        opened(build / "darner-desktop", home) as window,
    ):
        seconds, memory = start(window, ".row")
        while database.execute(missing).fetchone()[0]:
            time.sleep(0.2)
        print(f"The first start takes {seconds:.2f} s and {memory:.0f} MiB")
        print(f"All rows are complete after {time.monotonic() - window.started:.0f} s", flush=True)


def measure_starts(build: Path, home: Path) -> None:
    empty = build / "examples/empty_window"
    windows = {
        "Darner": (build / "darner-desktop", ".row", {}),
        "Empty": (empty, "body", {}),
        "Empty, drawn as Darner is with no GPU": (empty, "body", DRAW_DIRECTLY),
    }
    starts: dict[str, list[tuple[float, float]]] = {name: [] for name in windows}
    for _ in range(RUNS):
        for name, (program, shown, variables) in windows.items():
            with opened(program, home, **variables) as window:
                starts[name].append(start(window, shown))
    for name, runs in starts.items():
        seconds, memory = map(statistics.median, zip(*runs, strict=True))
        print(f"{name}: starts in {seconds:.2f} s, and takes {memory:.0f} MiB", flush=True)


def measure_use(build: Path, home: Path) -> None:
    with opened(build / "darner-desktop", home) as window:
        window.run('await until(() => one(".line"))')
        report("A frame of the diff", window.run(SCROLL % ".review"))
        started = time.monotonic()
        window.run('one("[data-gate=builds] button").click(); await until(() => one(".log pre"))')
        print(f"The log opens in {time.monotonic() - started:.1f} s")
        report("A frame of the log", window.run(SCROLL % ".log"))
        window.run('one("[aria-label=Close]").click(); await frame()')
        report("The next item", window.run(NEXT_ITEM))
        report("A frame of the queue", window.run(SCROLL % ".listing-rows"))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        home = Path(name, "home")
        small = verified(build / "darner", home, Path(name, "shop"), 0)
        large = verified(build / "darner", home, Path(name, "rates"), DIFF_LINES)
        line = "tests/test_shipping.py::test_limit[zone-%07d] PASSED in 0.01 s, with no warning\n"
        log = "".join(line % it for it in range(LOG_BYTES // len(line % 0) + 1))
        with sqlite3.connect(home / "darner.db") as database:
            multiply(database, small)
            # The gates store only the ends of so long an output.
            database.execute(
                "UPDATE logs SET text = ? WHERE id = ?", [log, large["checks"][1]["log"]]
            )
        database.close()
        measure_first_start(build, home)
        measure_starts(build, home)
        measure_use(build, home)


if __name__ == "__main__":
    main()
