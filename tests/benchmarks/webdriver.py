"""Opens a Tauri program under Xvfb, and drives it through WebKit's WebDriver."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# `until(test)` waits for the first frame at which `test` holds.
PRELUDE = """
const frame = () => new Promise(requestAnimationFrame);
const until = async (test) => { do await frame(); while (!test()); };
const one = (selector) => document.querySelector(selector);
const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));
"""


@dataclass
class Window:
    connection: http.client.HTTPConnection
    group: int
    session: str = ""
    started: float = 0

    def ask(self, method: str, path: str, body: object = None) -> Any:
        self.connection.request(method, self.session + path, json.dumps(body) if body else None)
        reply = self.connection.getresponse()
        value = json.load(reply)["value"]
        if reply.status != 200:
            raise RuntimeError(value)
        return value

    def run(self, body: str) -> Any:
        """Gives what the body of an async function returns."""
        script = f"{PRELUDE}(async () => {{ {body} }})().then(arguments[0])"
        return self.ask("POST", "/execute/async", {"script": script, "args": []})

    def mebibytes(self) -> float:
        """The proportional set size of the program and its WebKit processes."""
        total = 0
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                name = (process / "comm").read_text().lower()
                if os.getpgid(int(process.name)) == self.group and "drive" not in name:
                    total += int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
        return total / 1024


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextlib.contextmanager
def group(command: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    process = subprocess.Popen(
        command,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextlib.contextmanager
def opened(program: Path, home: Path, **variables: str) -> Iterator[Window]:
    xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x900x24"]
    with group(xvfb, {}) as display:
        assert display.stdout
        environment = variables | {
            "DISPLAY": f":{display.stdout.readline().strip()}",
            "NO_AT_BRIDGE": "1",
            "TAURI_WEBVIEW_AUTOMATION": "true",
            "DARNER_HOME": str(home),
            "XDG_DATA_HOME": str(home / "profile"),
        }
        port = free_port()
        driver = ["WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
        with group(driver, environment) as process:
            # It listens within a fraction of this, and none of the wait is measured.
            time.sleep(1)
            window = Window(http.client.HTTPConnection("127.0.0.1", port), process.pid)
            options = {"webkitgtk:browserOptions": {"binary": str(program)}}
            window.started = time.monotonic()
            session = window.ask("POST", "/session", {"capabilities": {"alwaysMatch": options}})
            window.session = f"/session/{session['sessionId']}"
            yield window
            window.ask("DELETE", "")
