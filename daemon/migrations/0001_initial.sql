-- Times are RFC 3339 in UTC. Columns that hold documents are JSON.

CREATE TABLE audit (
    scope TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    kind TEXT NOT NULL,
    recorded_at TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    principal TEXT NOT NULL,
    body TEXT NOT NULL,
    previous_hash TEXT,
    entry_hash TEXT NOT NULL,
    preimage_version TEXT NOT NULL,
    PRIMARY KEY (scope, sequence)
) STRICT;

CREATE TRIGGER audit_is_never_updated BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit chain is append-only'); END;

CREATE TRIGGER audit_is_never_deleted BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit chain is append-only'); END;

CREATE TABLE cards (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    -- Null while the card is open.
    outcome TEXT,
    created_at TEXT NOT NULL,
    closed_at TEXT
) STRICT;

CREATE INDEX open_cards ON cards (created_at) WHERE outcome IS NULL;

CREATE TABLE receipts (
    card TEXT PRIMARY KEY REFERENCES cards (id),
    digest TEXT NOT NULL,
    channel TEXT NOT NULL,
    issued_at TEXT NOT NULL,
    used_at TEXT
) STRICT;

CREATE TABLE obligations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    created_at TEXT NOT NULL,
    resolved_at TEXT
) STRICT;

CREATE INDEX open_obligations ON obligations (created_at) WHERE resolved_at IS NULL;

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    path TEXT NOT NULL UNIQUE,
    verify TEXT NOT NULL
) STRICT;

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects (id),
    -- One signature starts one task.
    receipt TEXT NOT NULL UNIQUE REFERENCES receipts (card),
    pack TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    round INTEGER NOT NULL,
    branch TEXT NOT NULL,
    work TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
) STRICT;

CREATE INDEX tasks_by_state ON tasks (state);

CREATE TABLE callbacks (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL REFERENCES tasks (id),
    -- Set when the call is for an approval rather than for the task's state.
    card TEXT REFERENCES cards (id),
    state TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
) STRICT;

CREATE INDEX callbacks_by_state ON callbacks (state);

CREATE TABLE exchanges (
    session TEXT NOT NULL,
    number INTEGER NOT NULL,
    content TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (session, number)
) STRICT;
