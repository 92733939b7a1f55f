-- `closed_as` may now also be `dismissed`.

-- The defect that it is a part of, and which is listed in its place.
ALTER TABLE defects ADD COLUMN merged_into TEXT REFERENCES defects (id);
-- A person merged or split it, so its failures are not grouped anew.
ALTER TABLE defects ADD COLUMN arranged INTEGER NOT NULL DEFAULT 0;
CREATE INDEX defects_by_whole ON defects (merged_into);

CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    checkout_path TEXT NOT NULL REFERENCES checkouts (path),
    feed TEXT NOT NULL,
    -- How far it has been read. JSON null until it has been.
    cursor TEXT NOT NULL DEFAULT 'null',
    health TEXT NOT NULL DEFAULT '{}'
) STRICT;

-- What each source has delivered, so that nothing counts twice. It outlives a disconnection.
CREATE TABLE arrivals (
    source_id TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (source_id, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE sightings (
    defect_id TEXT NOT NULL REFERENCES defects (id),
    -- Empty for what was run or imported on this machine.
    source_id TEXT NOT NULL,
    scope TEXT NOT NULL,
    -- The state that was last seen, such as a tree. Seeing it again is no repeat.
    state TEXT,
    occasion TEXT NOT NULL,
    notes TEXT NOT NULL,
    count INTEGER NOT NULL,
    cleared INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (defect_id, source_id, scope)
) STRICT;
CREATE INDEX sightings_by_scope ON sightings (source_id, scope);

CREATE TABLE jobs (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    checkout_path TEXT NOT NULL REFERENCES checkouts (path),
    title TEXT NOT NULL,
    task TEXT NOT NULL,
    defect_id TEXT GENERATED ALWAYS AS (task ->> 'defect_id'),
    occasion TEXT NOT NULL,
    state TEXT NOT NULL,
    priority INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    detail TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, priority);
CREATE INDEX jobs_by_defect ON jobs (defect_id);

CREATE TRIGGER a_closed_defect_needs_no_repair AFTER UPDATE OF closed_as, merged_into ON defects
WHEN new.closed_as IS NOT NULL OR new.merged_into IS NOT NULL
BEGIN
    UPDATE jobs SET state = 'superseded', detail = 'Its defect was closed or merged.'
    WHERE defect_id = new.id AND state IN ('queued', 'held');
END;

-- Commits of forks that the user has allowed to run.
CREATE TABLE consents (
    repository_id TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    PRIMARY KEY (repository_id, commit_id)
) STRICT, WITHOUT ROWID;
