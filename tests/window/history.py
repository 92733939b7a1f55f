"""Makes up half a year of a team's history, from copies of a database's accepted patches.

Usage: history.py DATABASE
"""

import json
import random
import sqlite3
import sys
import time

MINUTE, WEEK = 60_000, 7 * 24 * 3_600_000
WEEKS = 26
OUTCOMES = {"kept": 66, "rejected": 10, "reverted": 3, "real": 12, "flaky": 5, "environmental": 4}
CATEGORIES = {"incorrect": 4, "wrong_cause": 2, "masks_defect": 2, "too_broad": 1, "style": 1}

database = sqlite3.connect(sys.argv[1])
database.row_factory = sqlite3.Row
chance = random.Random(1)


def pick(weights):
    return chance.choices(list(weights), list(weights.values()))[0]


def row(table, column, value):
    return database.execute(f"SELECT * FROM {table} WHERE {column} = ?", [value]).fetchone()


def add(table, original, **changed):
    stored = [it["name"] for it in database.execute(f"PRAGMA table_info({table})")]
    values = {key: it for key, it in (dict(original) | changed).items() if key in stored}
    values.pop("sequence", None)
    marks = ", ".join("?" * len(values))
    database.execute(
        f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", [*values.values()]
    )


def copy(decision, name, seen, minutes):
    patch = row("candidates", "id", decision["candidate_id"])
    defect = row("defects", "id", patch["defect_id"])
    outcome, ready = pick(OUTCOMES), seen + int(minutes * MINUTE)
    has_patch = outcome in ("kept", "rejected", "reverted")
    closed_as = "fixed" if outcome == "kept" else "dismissed"
    add(
        "defects",
        defect,
        id=name,
        first_seen=seen,
        last_seen=seen,
        closed_as=closed_as if has_patch else None,
        reproduction="real" if has_patch else outcome,
        best_verdict=None,
    )
    call = dict.fromkeys(["run_id", "purpose", "prompt_version", "transcript"], "")
    add(
        "calls",
        call,
        id=name,
        defect_id=name,
        model="example",
        input_tokens=6000,
        output_tokens=900,
        is_estimate=0,
        cost=chance.uniform(0.01, 0.08),
        at=seen,
    )
    if not has_patch:
        return
    confidence = pick(
        {"high": 6, "medium": 3, "low": 1}
        if outcome == "kept"
        else {"high": 1, "medium": 4, "low": 5}
    )
    add("candidates", patch, id=name, defect_id=name, created_at=ready)
    add("proofs", row("proofs", "id", decision["proof_id"]), id=name, candidate_id=name)
    add(
        "attempts",
        row("attempts", "id", patch["id"]),
        id=name,
        defect_id=name,
        at=ready,
        confidence=confidence,
    )
    made = {
        "candidate_id": name,
        "proof_id": name,
        "actor": pick({"lead": 2, "developer": 1}),
        "decided_at": ready + 30 * MINUTE,
    }
    if outcome == "rejected":
        add(
            "decisions",
            decision,
            id=name,
            decision="rejected",
            category=pick(CATEGORIES),
            landing=json.dumps(None),
            **made,
        )
    else:
        add("decisions", decision, id=name, **made)
    if outcome == "reverted":
        add("decisions", decision, id=f"r{name}", decision="reverted", **made)


with database:
    accepted = database.execute("SELECT * FROM decisions WHERE decision = 'accepted'").fetchall()
    for week in range(WEEKS):
        for number in range(chance.randint(6, 14)):
            seen = int(time.time() * 1000 - (week + chance.uniform(0.1, 1)) * WEEK)
            copy(
                chance.choice(accepted),
                f"{week:04x}{number:04x}",
                seen,
                chance.uniform(1, 5 + week / 5),
            )
    database.execute("DELETE FROM unpushed")
