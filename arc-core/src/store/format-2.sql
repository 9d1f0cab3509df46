CREATE TABLE flows (
    room_id TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    name    TEXT NOT NULL,
    flow    TEXT NOT NULL, -- JSON
    PRIMARY KEY (room_id, name)
) STRICT;

-- A flow that was run from a file has runs, and no row in flows.
CREATE TABLE runs (
    position INTEGER PRIMARY KEY, -- rises
    run_id   TEXT NOT NULL UNIQUE,
    room_id  TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    name     TEXT NOT NULL,
    passed   INTEGER NOT NULL,
    run      TEXT NOT NULL -- JSON
) STRICT;

CREATE INDEX runs_in_order ON runs (room_id, name, position);

-- The run that took the screenshot, with which it is pruned.
ALTER TABLE receipts ADD COLUMN run_id TEXT;

CREATE INDEX receipts_by_run ON receipts (run_id) WHERE run_id IS NOT NULL;
