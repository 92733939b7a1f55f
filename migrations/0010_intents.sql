-- A write to a checkout or a host that has begun. It is deleted in the transaction that records its
-- decision, so a row that outlives its process is work for the next one.
CREATE TABLE intents (
    id TEXT PRIMARY KEY,
    -- The checkout that it writes to.
    repository TEXT NOT NULL,
    work TEXT NOT NULL,
    -- What to record once the work has taken effect. JSON null for nothing.
    record TEXT NOT NULL
) STRICT;
