"""Holds `darner verify` to right and wrong patches, all of which pass their project's tests.

Usage: python3 tests/benchmarks/challenge.py target/release/darner tests/patches [PROJECT...]

Each project is a folder with `repo/` and its patches. A patch's name starts with its label, so
Darner gets it under another. A model is used when the environment names one. Maven's dependencies
must be downloaded.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

AUTHOR = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.test"]


def judge(darner: Path, repo: Path, patch: Path, home: Path) -> tuple[str, str, str]:
    """The verdict, the confidence and the verdict's reason."""
    command = [str(darner), "verify", "--repo", str(repo), "--patch", "-", "--json"]
    environment = os.environ | {"DARNER_HOME": str(home)}
    done = subprocess.run(
        command, input=patch.read_bytes(), env=environment, capture_output=True, check=False
    )
    report = json.loads(done.stdout)
    if "verdict" not in report:
        return "error", "none", report["error"]["message"]
    return report["verdict"], report["confidence"]["level"], report["checks"][-1]["detail"]


def measure(darner: Path, project: Path, counts: Counter[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        repo = shutil.copytree(project / "repo", Path(folder, project.name))
        for arguments in (["init"], ["add", "."], [*AUTHOR, "commit", "--message", "Start"]):
            subprocess.run(["git", *arguments], cwd=repo, check=True, capture_output=True)
        for number, patch in enumerate(sorted(project.glob("*.diff"))):
            # In a home of its own, a patch has no rival.
            verdict, level, why = judge(darner, repo, patch, Path(folder, f"home-{number}"))
            label = patch.name.partition("-")[0]
            counts.update([label, f"{label} {verdict}", f"{label} {level}"])
            print(f"{project.name}/{patch.stem}: {verdict}, {level}. {why}", flush=True)


def main(darner: Path, folder: Path, names: list[str]) -> None:
    counts: Counter[str] = Counter()
    for name in names or sorted(it.parent.name for it in folder.glob("*/repo")):
        measure(darner, folder / name, counts)
    stopped = counts["wrong suspect"] + counts["wrong rejected"]
    print(f"Wrong patches stopped: {stopped} of {counts['wrong']}")
    print(f"Right patches verified: {counts['right verified']} of {counts['right']}")
    print(f"High confidence: {counts['wrong high']} wrong and {counts['right high']} right")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3:])
