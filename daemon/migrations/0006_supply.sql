ALTER TABLE projects ADD COLUMN models TEXT NOT NULL DEFAULT '{}';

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
