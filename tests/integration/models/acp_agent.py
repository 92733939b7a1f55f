"""A scripted agent that speaks the Agent Client Protocol. Its arguments are a script and a log."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

SKIPPED = {".git", ".venv"}

script, log = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2])


def note(**facts):
    with log.open("a") as file:
        print(json.dumps(facts), file=file)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(**fields):
    send(method="session/update", params={"sessionId": "one", "update": fields})


def is_allowed(title, **call):
    update(sessionUpdate="tool_call", toolCallId=title, title=title, **call)
    kinds = ("allow_always", "allow_once", "reject_once")
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds]
    asked = {"sessionId": "one", "toolCall": {"toolCallId": title}, "options": options}
    send(id=title, method="session/request_permission", params=asked)
    chosen = json.loads(sys.stdin.readline())["result"]["outcome"]["optionId"]
    note(asked=title, chosen=chosen)
    return chosen != "reject_once"


def act(action, *given):
    if action == "say":
        update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": given[0]})
    elif action == "edit":
        path = Path(given[0]).absolute()
        if is_allowed(f"Edit {given[0]}", kind="edit", locations=[{"path": str(path)}]):
            path.write_text(path.read_text().replace(given[1], given[2]))
    elif action == "run":
        if is_allowed(given[0], kind="execute", rawInput={"command": given[0]}):
            os.system(given[0])
    elif action == "do":
        done = subprocess.run(given[0], shell=True, capture_output=True, text=True, check=False)
        note(printed=done.stdout)
    elif action == "hang":
        subprocess.Popen(["sh", "-c", "sleep 600; true", str(log)])
        note(child=str(log))
        time.sleep(600)
    elif action == "crash":
        sys.exit("Out of cheese")


print("A banner that is no message.", flush=True)
turns = iter(script["turns"])
while line := sys.stdin.readline():
    request = json.loads(line)
    method, result = request["method"], {}
    if method == "initialize":
        result = {"protocolVersion": 1}
    elif method == "session/new" and script.get("is_logged_out"):
        send(id=request["id"], error={"code": -32000, "message": "Authentication required"})
        continue
    elif method == "session/new":
        modes = [{"id": name, "name": name} for name in ("yolo", "default")]
        result = {"sessionId": "one", "modes": {"currentModeId": "yolo", "availableModes": modes}}
        files = [it for it in Path().rglob("*") if it.is_file() and not SKIPPED & {*it.parts}]
        note(folder=os.getcwd(), files={str(it): it.read_text() for it in files})
    elif method == "session/set_mode":
        note(mode=request["params"]["modeId"])
    elif method == "session/prompt":
        prompt = request["params"]["prompt"][0]["text"]
        note(prompt=prompt)
        is_question = prompt.startswith("Answer from this message alone")
        for action in [["say", script.get("answer", "")]] if is_question else next(turns, []):
            act(*action)
        result = {"stopReason": "end_turn"}
    send(id=request["id"], result=result)
