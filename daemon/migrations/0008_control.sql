-- A call for a script's ask has a card and no task.
CREATE TABLE callbacks_with_asks (
    id TEXT PRIMARY KEY,
    task TEXT REFERENCES tasks (id),
    card TEXT REFERENCES cards (id),
    state TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    escalation TEXT,
    CHECK (task IS NOT NULL OR card IS NOT NULL)
) STRICT;

INSERT INTO callbacks_with_asks SELECT * FROM callbacks ORDER BY rowid;
DROP TABLE callbacks;
ALTER TABLE callbacks_with_asks RENAME TO callbacks;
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
