-- Ids are derived from content, so they mean the same on every machine. Times are milliseconds
-- since the Unix epoch. Patches are not here: they are trees in each repository's private vault.

CREATE TABLE checkouts (
    path TEXT PRIMARY KEY,
    repository_id TEXT NOT NULL,
    name TEXT NOT NULL
) STRICT;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    checkout_path TEXT NOT NULL,
    state TEXT NOT NULL,
    defect_id TEXT,
    tried INTEGER NOT NULL DEFAULT 0,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER NOT NULL,
    ended_at INTEGER
) STRICT;

CREATE TABLE run_events (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    stage TEXT NOT NULL,
    message TEXT NOT NULL,
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX run_events_by_run ON run_events (run_id);

CREATE TABLE defects (
    id TEXT PRIMARY KEY,
    repository_id TEXT NOT NULL,
    -- Where it was last seen, and so where its patches land.
    checkout_path TEXT NOT NULL REFERENCES checkouts (path),
    -- `fixed` or `fixed_elsewhere`. An open defect's status follows from its candidates.
    closed_as TEXT,
    -- The run that has it in hand.
    run_id TEXT REFERENCES runs (id) ON DELETE SET NULL,
    title TEXT NOT NULL,
    headline TEXT NOT NULL,
    symptoms TEXT NOT NULL,
    reproduction TEXT NOT NULL,
    suspects TEXT NOT NULL,
    search TEXT NOT NULL,
    -- The test command and time limit that were given, for proving its patches again.
    overrides TEXT NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL
) STRICT;
CREATE INDEX defects_by_checkout ON defects (checkout_path);
CREATE INDEX defects_by_run ON defects (run_id);

CREATE TABLE candidates (
    id TEXT PRIMARY KEY,
    defect_id TEXT NOT NULL REFERENCES defects (id),
    source TEXT NOT NULL,
    origin TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- Lower is better, among candidates with one verdict.
    position INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX candidates_by_defect ON candidates (defect_id);

-- `sequence` orders events on this machine, whatever its clock does.
CREATE TABLE proofs (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    candidate_id TEXT NOT NULL REFERENCES candidates (id),
    verdict TEXT NOT NULL,
    detail TEXT NOT NULL,
    checks TEXT NOT NULL,
    -- JSON null for a reply that never became a patch.
    proof TEXT NOT NULL
) STRICT;
CREATE INDEX proofs_by_candidate ON proofs (candidate_id);

CREATE TABLE decisions (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    candidate_id TEXT NOT NULL REFERENCES candidates (id),
    proof_id TEXT REFERENCES proofs (id),
    decision TEXT NOT NULL,
    reason TEXT,
    actor TEXT NOT NULL,
    landing TEXT NOT NULL,
    -- The defect as it stood, since a later run may see it differently.
    symptoms TEXT NOT NULL,
    decided_at INTEGER NOT NULL
) STRICT;
CREATE INDEX decisions_by_candidate ON decisions (candidate_id);

CREATE TRIGGER decisions_are_never_changed BEFORE UPDATE ON decisions
BEGIN
    SELECT RAISE(ABORT, 'decisions are append-only');
END;

CREATE TRIGGER decisions_are_never_removed BEFORE DELETE ON decisions
BEGIN
    SELECT RAISE(ABORT, 'decisions are append-only');
END;

CREATE TABLE logs (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;
