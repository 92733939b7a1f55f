-- A cache of what each row of the queue says about its best patch. `revision` grows with each
-- change to the defect's candidates, so that a `lead` that was worked out before it is never saved.
CREATE TABLE leads (
    defect_id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL DEFAULT 0,
    lead TEXT,
    -- The revision and the settings that `lead` was worked out for.
    lead_revision INTEGER,
    lead_settings TEXT
) STRICT;
INSERT INTO leads (defect_id) SELECT DISTINCT defect_id FROM candidates;

CREATE TRIGGER outdate_lead INSTEAD OF INSERT ON rerankings
BEGIN
    INSERT INTO leads (defect_id) VALUES (new.defect_id) ON CONFLICT DO UPDATE SET revision = revision + 1;
END;
CREATE TRIGGER outdate_lead_after_ranking AFTER UPDATE OF position, merit ON candidates
BEGIN UPDATE leads SET revision = revision + 1 WHERE defect_id = new.defect_id; END;

DROP INDEX defects_in_the_queue;
CREATE INDEX defects_in_the_queue ON defects (
    last_seen DESC, repository_id, checkout_path, id, title, headline, closed_as, run_id,
    best_verdict, is_decided, snoozed_until, merged_into, first_seen
) WHERE merged_into IS NULL;

-- The acceptances and reverts whose commit has not been seen on a remote.
CREATE TABLE unpushed (
    decision_id TEXT PRIMARY KEY REFERENCES decisions (id)
) STRICT;
CREATE TRIGGER await_push AFTER INSERT ON decisions
WHEN new.decision IN ('accepted', 'reverted') AND new.landing ->> 'kind' IN ('commit', 'branch')
BEGIN INSERT INTO unpushed VALUES (new.id); END;

-- Those of them that are still the last word on their patch.
CREATE VIEW awaiting_push AS
SELECT x.*, c.defect_id FROM unpushed u
CROSS JOIN decisions x ON x.id = u.decision_id
CROSS JOIN candidates c ON c.id = x.candidate_id
WHERE x.sequence = (SELECT max(sequence) FROM decisions_in_force WHERE candidate_id = c.id);

ALTER TABLE prompt_versions ADD COLUMN label TEXT;

CREATE TRIGGER recount_closing AFTER UPDATE OF closed_as ON defects
WHEN old.closed_as IS NOT new.closed_as
BEGIN INSERT INTO recounts VALUES (new.id); END;

-- The cached counts do not say how each defect ended.
UPDATE weeks SET tallies = NULL;
