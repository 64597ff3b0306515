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

INSERT INTO events (batch, cause, at, record, body)
SELECT 0, 'wilco', created_at, id,
    json_object('kind', 'obligation', 'title', title, 'status', iif(resolved_at IS NULL, 'open', 'resolved'))
FROM obligations ORDER BY rowid;

INSERT INTO events (batch, cause, at, record, body)
SELECT 0, 'wilco', created_at, lower(hex(randomblob(6))),
    json_object('kind', 'memory', 'about', 'hot_word', 'text', word, 'status', 'trusted',
        'source', json_object('origin', 'user', 'quote', misheard_as))
FROM hot_words ORDER BY rowid;

INSERT INTO chores VALUES ('rebuild', NULL);
DROP TABLE obligations;
DROP TABLE hot_words;
