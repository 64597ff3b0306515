-- A callback may be for a timed to-do.
ALTER TABLE callbacks RENAME TO old_callbacks;
CREATE TABLE callbacks (
    id TEXT PRIMARY KEY,
    task TEXT REFERENCES tasks (id),
    card TEXT REFERENCES cards (id),
    state TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    -- How far the calling has got. Null until the first step after it was raised.
    escalation TEXT,
    -- The to-do, which may have been forgotten since, and which of its calls this is.
    record TEXT,
    ring TEXT,
    CHECK (task IS NOT NULL OR card IS NOT NULL OR record IS NOT NULL)
) STRICT;
INSERT INTO callbacks SELECT *, NULL, NULL FROM old_callbacks ORDER BY rowid;
DROP TABLE old_callbacks;
CREATE INDEX callbacks_by_state ON callbacks (state);
CREATE UNIQUE INDEX callbacks_by_ring ON callbacks (record, ring) WHERE record IS NOT NULL;
CREATE INDEX timed_records ON records (shelf) WHERE record ->> 'time' IS NOT NULL;

-- What a briefing counts from.
CREATE TABLE talk (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    -- The user's latest turn, and the last one of the talk before.
    latest TEXT,
    earlier TEXT,
    -- The day on which a briefing was last offered.
    offered_on TEXT
) STRICT;
INSERT INTO talk VALUES (1, NULL, NULL, NULL);
