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

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    path TEXT NOT NULL UNIQUE,
    verify TEXT NOT NULL,
    -- What the user accepted besides the verify commands.
    terms TEXT NOT NULL DEFAULT '{}',
    -- Of its folder, so that another one put in its place is noticed.
    inode INTEGER,
    models TEXT NOT NULL DEFAULT '{}'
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
    updated_at TEXT NOT NULL,
    spent TEXT NOT NULL DEFAULT '{}'
) STRICT;

CREATE INDEX tasks_by_state ON tasks (state);

CREATE TABLE exchanges (
    session TEXT NOT NULL,
    number INTEGER NOT NULL,
    content TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (session, number)
) STRICT;

CREATE TABLE task_log (
    task TEXT NOT NULL REFERENCES tasks (id),
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE INDEX task_log_by_task ON task_log (task);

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

-- The truth about the ledger and memory. Each event holds its record as it then was, or null once it is gone.
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY,
    -- The first event of those that were written, and are undone, together.
    batch INTEGER NOT NULL,
    -- 'user' for a batch that can be undone, 'wilco' for one that cannot, or 'undo'.
    cause TEXT NOT NULL,
    undoes INTEGER,
    at TEXT NOT NULL,
    record TEXT NOT NULL,
    body TEXT
) STRICT;

CREATE INDEX events_by_record ON events (record);
CREATE INDEX events_by_undo ON events (undoes) WHERE undoes IS NOT NULL;

-- Work that has to be finished even if Wilco stops first.
CREATE TABLE chores (name TEXT NOT NULL, detail TEXT) STRICT;

CREATE TRIGGER events_are_never_deleted BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the event ledger is append-only'); END;

CREATE TRIGGER events_are_overwritten_only_to_forget BEFORE UPDATE ON events
WHEN NOT EXISTS (SELECT 1 FROM chores WHERE name = 'forget')
BEGIN SELECT RAISE(ABORT, 'the event ledger is append-only'); END;

-- These two are made from the events.
CREATE TABLE records (
    -- Its first event.
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    shelf TEXT NOT NULL,
    -- A project, or empty.
    scope TEXT NOT NULL,
    fingerprint TEXT,
    record TEXT NOT NULL
) STRICT;

CREATE INDEX records_by_shelf ON records (shelf, scope, number);
CREATE INDEX records_by_fingerprint ON records (fingerprint) WHERE fingerprint IS NOT NULL;

CREATE VIRTUAL TABLE recall USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

-- An item stays out of sight for as long as its stamp is the same.
CREATE TABLE dismissals (item TEXT PRIMARY KEY, stamp TEXT NOT NULL) STRICT;

CREATE TABLE self_checks (
    -- A digest of what was checked.
    binding TEXT NOT NULL,
    slot TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (binding, slot)
) STRICT;

-- One row for each model call, and for each report of a coding agent's usage.
CREATE TABLE costs (
    at TEXT NOT NULL,
    -- By the user's clock.
    day TEXT NOT NULL,
    slot TEXT NOT NULL,
    project TEXT,
    task TEXT,
    -- The interview that it was part of, which may become a task.
    job TEXT,
    model TEXT NOT NULL,
    served TEXT,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    -- Null if it is within a subscription, or unknown.
    cost REAL,
    currency TEXT NOT NULL,
    subscription INTEGER NOT NULL,
    discarded INTEGER NOT NULL,
    estimated INTEGER NOT NULL
) STRICT;

CREATE INDEX costs_by_day ON costs (day);
CREATE INDEX costs_by_job ON costs (job) WHERE job IS NOT NULL;

CREATE INDEX unused_receipts ON receipts (card) WHERE used_at IS NULL;

CREATE TABLE devices (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- A digest, so that a copy of the database pairs nothing.
    credential TEXT NOT NULL UNIQUE,
    paired_at TEXT NOT NULL,
    seen_at TEXT
) STRICT;

-- A call for a script's ask has a card and no task.
CREATE TABLE callbacks (
    id TEXT PRIMARY KEY,
    task TEXT REFERENCES tasks (id),
    card TEXT REFERENCES cards (id),
    state TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    -- How far the calling has got. Null until the first step after it was raised.
    escalation TEXT,
    CHECK (task IS NOT NULL OR card IS NOT NULL)
) STRICT;

CREATE INDEX callbacks_by_state ON callbacks (state);

-- What the control plane knows of a card that a suspended decision raised. The card holds its state.
CREATE TABLE approvals (
    card TEXT PRIMARY KEY REFERENCES cards (id),
    decision TEXT NOT NULL,
    capability TEXT NOT NULL,
    -- The digest of all that makes two asks the same. Null for an agent's.
    question TEXT,
    resolution_reason TEXT
) STRICT;

CREATE INDEX approvals_by_question ON approvals (question);

-- The chain is the only store of decisions.
CREATE INDEX decisions ON audit (body ->> 'decision_id') WHERE kind = 'effect';

-- Each version of policy.toml under which something was decided.
CREATE TABLE policies (
    version TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;

CREATE TRIGGER policies_are_never_updated BEFORE UPDATE ON policies
BEGIN SELECT RAISE(ABORT, 'past policies are append-only'); END;

CREATE TRIGGER policies_are_never_deleted BEFORE DELETE ON policies
BEGIN SELECT RAISE(ABORT, 'past policies are append-only'); END;

CREATE TABLE open_epochs (
    scope TEXT PRIMARY KEY,
    from_sequence INTEGER NOT NULL
) STRICT;
