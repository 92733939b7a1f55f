"""Times Darner's search beside the plain way, both on one core.

Usage: python3 tests/benchmarks/search.py target/release/darner [FOLDER ...]

Each FOLDER is a git repository whose tests fail, and run there as they are. A `case.json` beside it
may give the `test_command`. With no FOLDER, a fault is planted in the Python and the Rust project
of planted.toml.

It compares the mean time to screen a candidate, with its share of any build, with the time to edit
the likeliest file and start the failing test anew.
"""

import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import planted

RUNS = 3
BUDGET = 120


@dataclass
class Subject:
    name: str
    folder: Path
    home: Path
    # Runs the tests outside Darner, where the detected command cannot.
    command: str | None = None

    def ask(self, darner: Path, *arguments: str) -> Any:
        environment = os.environ | {"DARNER_HOME": str(self.home)}
        command = [str(darner), *arguments, "--json", "--repo", str(self.folder)]
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(done.stdout.decode())
        return json.loads(done.stdout)


def seconds_of(script: str, folder: Path) -> float:
    started = time.monotonic()
    done = subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, check=False)
    if b"fail" not in (done.stdout + done.stderr).lower():
        sys.exit(f"No test failed in {folder} under: {script}\n{done.stderr.decode()}")
    return time.monotonic() - started


def for_one_test(command: str, test: str) -> str:
    place, _, name = test.partition("::")
    function = re.split(r"[\[(]", name)[0]
    if "pytest" in command:
        return f"{command} {shlex.quote(test)}"
    if command.startswith("go test"):
        return f"go test -count=1 -run '^{function}$' ./{Path(place).parent}"
    if command.startswith("cargo"):
        target = f"--test {Path(place).stem}" if place.startswith("tests/") else "--lib"
        return f"{command} {target} -- --exact {shlex.quote(name)}"
    if "mvn" in command:
        return f"{command} -Dtest={shlex.quote(place.rpartition('/')[2])}#{function}"
    return f"{command} -- {shlex.quote(place)}"


def started_anew(script: str, edited: Path, folder: Path) -> float:
    original, times = edited.read_bytes(), []
    comment = "#" if edited.suffix == ".py" else "//"
    try:
        # The first run may have to build all else too.
        for _ in range(RUNS + 1):
            edited.write_bytes(original + f"\n{comment} {time.time()}\n".encode())
            times.append(seconds_of(script, folder))
    finally:
        edited.write_bytes(original)
    return statistics.median(times[1:])


def measure(darner: Path, subject: Subject) -> None:
    detection = subject.ask(darner, "add")["detection"]
    if not detection["packages"]:
        causes = " ".join(problem["message"] for problem in detection["problems"])
        sys.exit(f"Darner cannot run the tests of {subject.name}. {causes}")
    command = detection["packages"][0]["test_command"]
    defects = subject.ask(darner, "fix", "--no-model", "--fresh", f"--budget={BUDGET}")["defects"]
    screened = sum(defect["search"]["screened"] for defect in defects)
    if not screened:
        sys.exit(f"No candidate was screened in {subject.name}.")
    each = sum(defect["search"]["screening_seconds"] for defect in defects) / screened
    script = for_one_test(subject.command or command, defects[0]["tests"][0])
    edited = subject.folder / defects[0]["suspects"][0]["file"]
    plain = started_anew(script, edited, subject.folder)
    row = f"| {subject.name} | {screened} | {each:.3f} | {plain:.3f} | {plain / each:.1f} |"
    print(row, flush=True)


def given(folder: Path, scratch: Path) -> Subject:
    case = folder.parent / "case.json"
    command = json.loads(case.read_text())["test_command"] if case.exists() else None
    return Subject(str(folder), folder, scratch / "home", command)


def with_a_planted_fault(darner: Path, language: str, cache: Path) -> Subject:
    project = planted.project_of(language, cache)
    planted.fetch(project)
    [fault] = planted.choose(project, cache, 1, planted.time_limit(project))
    planted.warm_up(darner, project)
    planted.start_case(project, fault)
    command = f"TOOLS={shlex.quote(str(project.tools))}; {project.test}"
    return Subject(project.name, project.case, project.folder / "home", command)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    darner, *folders = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        subjects = [given(folder, scratch) for folder in folders] or [
            with_a_planted_fault(darner, language, scratch) for language in ("python", "rust")
        ]
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print("| Project | Candidates | Darner, s | The plain way, s | Times faster |")
        for subject in subjects:
            measure(darner, subject)


if __name__ == "__main__":
    main()
