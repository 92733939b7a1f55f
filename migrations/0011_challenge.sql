-- A model's examples for a defect, and what a person has lifted. The defect may be stored later.
CREATE TABLE exams (
    defect_id TEXT PRIMARY KEY,
    written_for TEXT,
    beside TEXT,
    examples TEXT NOT NULL DEFAULT '[]',
    lifted TEXT NOT NULL DEFAULT '[]'
) STRICT;

ALTER TABLE attempts ADD COLUMN confidence TEXT;

-- The cached counts have nothing by confidence.
UPDATE weeks SET tallies = NULL;
