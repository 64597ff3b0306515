-- How far the calling has got. Null until the first step after it was raised.
ALTER TABLE callbacks ADD COLUMN escalation TEXT;

-- The user's own word on calls, which outranks the daily window until it runs out.
CREATE TABLE call_hold (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    quiet INTEGER NOT NULL,
    until TEXT NOT NULL
) STRICT;

CREATE TABLE passkeys (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    credential TEXT NOT NULL,
    created_at TEXT NOT NULL,
    used_at TEXT
) STRICT;
