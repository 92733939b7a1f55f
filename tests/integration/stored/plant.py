"""Puts a secret into a stored home, in each place where the first release would have left it."""

import hashlib
import os
import sqlite3
import sys
from pathlib import Path

home, words, secret = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
leak = f"{words} {secret}"
database = sqlite3.connect(home / "darner.db", isolation_level=None)
database.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF")

name = "decisions_are_never_changed"
[(guard,)] = database.execute("SELECT sql FROM sqlite_schema WHERE name = ?", [name])
database.execute(f"DROP TRIGGER {name}")
columns = """
    SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND c.type = 'TEXT'
"""
for table, column in database.execute(columns).fetchall():
    update = f"UPDATE {table} SET {column} = replace({column}, ?, ?) WHERE instr({column}, ?)"
    database.execute(update, [words, leak, words])
database.execute(guard)

for old, body in database.execute("SELECT id, body FROM records").fetchall():
    leaking = body.replace(words.encode(), leak.encode())
    new = hashlib.sha1(b"blob %d\0%b" % (len(leaking), leaking)).hexdigest()
    database.execute("UPDATE records SET id = ?, body = ? WHERE id = ?", [new, leaking, old])

for folder in ["backups", "logs", "cache/shop/base"]:
    (home / folder).mkdir(parents=True)
database.execute("VACUUM INTO ?", [str(home / "backups/darner-daily.db")])
(home / "logs/darner.2026-12-30.log").write_text(leak)
(home / "cache/shop/base/run").write_text(leak)

# Free pages, and a write-ahead log that outlives its process.
database.execute("INSERT INTO logs VALUES ('deleted', ?)", [leak * 2000])
database.execute("DELETE FROM logs WHERE id = 'deleted'")
database.execute("PRAGMA wal_checkpoint")
database.execute("INSERT INTO logs VALUES ('last', ?)", [leak])
os._exit(0)
