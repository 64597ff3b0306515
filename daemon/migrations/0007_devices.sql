CREATE TABLE devices (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- A digest, so that a copy of the database pairs nothing.
    credential TEXT NOT NULL UNIQUE,
    paired_at TEXT NOT NULL,
    seen_at TEXT
) STRICT;
