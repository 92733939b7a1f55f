"""Times Darner beside each project's own test command.

Usage: python3 tests/benchmarks/speed.py target/release/darner [BUG ...]

Each BUG is a folder with `repo`, whose tests fail, the fix as `reference.diff`, and `case.json`
with the `test_command`. The demo, the growth and the signals need no BUG.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SHOWN = "Ready to read"
GROWTH = 10
BROKEN = "def total(a, b):\n    return a - b\n"
Files = dict[str, str]


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    # When each verified patch was announced.
    patches: list[float]
    output: str


def cost_of(command: list[str], folder: Path, variables: Files, is_enough: str = "") -> Cost:
    """The command gets SIGINT when it prints `is_enough`."""
    started, patches, output = time.monotonic(), [], ""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as child:
        for line in child.stdout or ():
            output += line
            patches += [time.monotonic() - started] if SHOWN in line else []
            if is_enough and is_enough in line:
                child.send_signal(signal.SIGINT)
        usage = os.wait4(child.pid, 0)[2]
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - started, cpu, usage.ru_maxrss / 1024, patches, output)


def as_edits(diff: str) -> str:
    """In the form that the prompt asks of a model."""
    reply = "Summary: Mend it\n"
    for file in diff.split("\n+++ b/")[1:]:
        path, *hunks = file.split("\ndiff --git")[0].split("\n@@")
        for hunk in hunks:
            lines = hunk.splitlines()[1:]
            old, new = ("".join(f"{it[1:]}\n" for it in lines if it[:1] != no) for no in "+-")
            reply += f"\n{path.strip()}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"
    return reply


def instant_model(reply: str) -> ThreadingHTTPServer:
    choice = {"index": 0, "delta": {"content": reply}, "finish_reason": "stop"}
    body = f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response_only(404)
            self.end_headers()

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def time_a_bug(darner: str, bug: Path, scratch: Path) -> float:
    """Prints its row, and gives the CPU time of a first proof in runs of the suite."""
    repo, fix = bug / "repo", bug / "reference.diff"
    script = ["sh", "-c", json.loads((bug / "case.json").read_text())["test_command"]]
    # Go would repeat a result that it has cached.
    suite = [cost_of(script, repo, {"GOFLAGS": "-count=1"}) for _ in range(2)][-1]
    home = {"DARNER_HOME": tempfile.mkdtemp(dir=scratch)}
    first, known = (cost_of([darner, "verify", "--patch", str(fix)], repo, home) for _ in range(2))
    if not all(" verified " in it.output for it in (first, known)):
        sys.exit(f"The fix of {bug.name} is not verified.\n{first.output}\n{known.output}")
    with instant_model(as_edits(fix.read_text())) as model:
        variables = {
            "DARNER_HOME": tempfile.mkdtemp(dir=scratch),
            "DARNER_MODEL": "instant",
            "DARNER_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1",
        }
        patches = cost_of([darner, "fix"], repo, variables, SHOWN).patches
        model.shutdown()
    repaired = f"{patches[0]:.1f}" if patches else "none"
    print(
        f"| {bug.name} | {suite.cpu:.1f}, {suite.wall:.1f} | {first.cpu:.1f} "
        f"({6 * suite.cpu + 3:.1f}) | {known.wall:.1f} ({1.5 * suite.wall + 2:.1f}) "
        f"| {repaired} ({3 * suite.wall + 2:.1f}) |",
        flush=True,
    )
    return first.cpu / suite.cpu


def project(scratch: Path, files: Files) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    usual = {"pytest.ini": "", "sums.py": BROKEN, "test_sums.py": summing_tests(1)}
    for name, text in (usual | files).items():
        (folder / name).write_text(text)
    commit = "git -c user.name=Darner -c user.email=darner@example.com commit -qm Start"
    subprocess.run(["sh", "-ec", f"git init -q; git add .; {commit}"], cwd=folder, check=True)
    return folder


def repeated(count: int, function: str) -> str:
    return "".join(function.format(n=n, more=n + 3) for n in range(count))


def summing_tests(count: int) -> str:
    test = "def test_{n}():\n    assert total({n}, 3) == {more}\n"
    return "from sums import total\n" + repeated(count, test)


GROWING: dict[str, tuple[int, Callable[[int], Files]]] = {
    "files": (500, lambda count: {f"part_{n}.py": f"SIZE = {n}\n" for n in range(count)}),
    "tests": (300, lambda count: {"test_more.py": repeated(count, "def test_{n}():\n    pass\n")}),
    "lines": (
        3000,
        lambda count: {"sums.py": BROKEN + repeated(count // 2, "def f{n}():\n    return {n}\n")},
    ),
    "failures": (50, lambda count: {"test_sums.py": summing_tests(count)}),
}


def time_growth(darner: str, scratch: Path) -> None:
    for name, (size, files) in GROWING.items():
        small, large = (
            cost_of(
                [darner, "fix", "--no-model"],
                project(scratch, files(count)),
                {"DARNER_HOME": tempfile.mkdtemp(dir=scratch)},
            )
            for count in (size, size * GROWTH)
        )
        if not all("1 of 1 defect with" in it.output for it in (small, large)):
            sys.exit(f"With many {name}, the fault was not mended.\n{large.output}")
        print(
            f"From {size} to {size * GROWTH} {name}: {small.wall:.1f} to {large.wall:.1f} s, "
            f"and {small.megabytes:.0f} to {large.megabytes:.0f} MB",
            flush=True,
        )


def time_signals(darner: str, scratch: Path) -> None:
    waits = "import time\ndef test_waits():\n    time.sleep(60)\n"
    folder = project(scratch, {"test_waits.py": waits})
    for number in signal.SIGINT, signal.SIGTERM:
        variables = os.environ | {"DARNER_HOME": tempfile.mkdtemp(dir=scratch)}
        quiet = subprocess.DEVNULL
        child = subprocess.Popen([darner, "fix"], cwd=folder, env=variables, stderr=quiet)
        time.sleep(2)
        started = time.monotonic()
        child.send_signal(number)
        child.wait()
        print(f"{number.name} is obeyed in {time.monotonic() - started:.2f} s")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *bugs = (Path(argument).resolve() for argument in sys.argv[1:])
    darner = str(program)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if bugs:
            print("In seconds, with the aim in brackets.")
            print("| Bug | Suite: CPU, wall | First proof, CPU | Base known, wall | Fix, wall |")
            ratios = [time_a_bug(darner, bug, scratch) for bug in bugs]
            print(f"A first proof costs a median of {statistics.median(ratios):.1f} suites.")
        demo = cost_of([darner, "demo"], scratch, {"DARNER_HOME": str(scratch / "demo")})
        print("The demo shows its patches after", *(f"{it:.1f}" for it in demo.patches), "s")
        time_growth(darner, scratch)
        time_signals(darner, scratch)


if __name__ == "__main__":
    main()
