CREATE TABLE rooms (
    id       TEXT PRIMARY KEY,
    folder   BLOB NOT NULL, -- the path's bytes, which need not be UTF-8
    settings TEXT NOT NULL  -- JSON
) STRICT;

CREATE TABLE receipts (
    artifact_id TEXT PRIMARY KEY,
    room_id     TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    position    INTEGER NOT NULL, -- rises within a room
    sha256      TEXT NOT NULL,
    media_type  TEXT NOT NULL,
    bytes       INTEGER NOT NULL,
    width       INTEGER NOT NULL,
    height      INTEGER NOT NULL,
    alt         TEXT NOT NULL,
    description TEXT,
    agent       TEXT NOT NULL,
    created_at  TEXT NOT NULL,
    message_id  TEXT NOT NULL,
    page        TEXT, -- JSON, for a screenshot
    request_id  TEXT,
    fingerprint TEXT, -- SHA-256 of the arguments that came with request_id
    UNIQUE (room_id, request_id)
) STRICT;

CREATE INDEX receipts_in_order ON receipts (room_id, position, bytes);
CREATE INDEX receipts_by_blob ON receipts (sha256, media_type);
