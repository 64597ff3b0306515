-- A deleted entry takes its terms out of the index at once.
DROP TABLE recall;
CREATE VIRTUAL TABLE recall USING fts5 (terms, content = '', detail = none, tokenize = ascii);
INSERT INTO recall (recall, rank) VALUES ('secure-delete', 1);
INSERT INTO chores VALUES ('rebuild', NULL);

CREATE INDEX records_by_focus ON records (record ->> 'focus') WHERE record ->> 'focus' IS NOT NULL;
CREATE INDEX cards_by_job ON cards (coalesce(subject ->> '$.pack.job', subject ->> '$.brief.job'));

-- What has been forgotten so far is still in the backups.
INSERT INTO chores
SELECT 'forget', json_object('records', body -> 'records') FROM audit
WHERE scope = 'ledger' AND kind = 'forgotten' AND json_array_length(body, '$.records') > 0;

-- The first commit of its history, by which it is known in another folder. Null if it was never recorded.
ALTER TABLE projects ADD COLUMN first_commit TEXT;
-- Its row stays, for its past tasks and its memory.
ALTER TABLE projects ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

ALTER TABLE costs ADD COLUMN cached_tokens INTEGER NOT NULL DEFAULT 0;
-- What a US dollar was worth in its currency, if that was known.
ALTER TABLE costs ADD COLUMN usd_rate REAL;
-- The name under [pricing] whose price it will take. Null once it has the user's price, or a bill's.
ALTER TABLE costs ADD COLUMN awaits_price TEXT;
-- It is counted at the cautious rate.
ALTER TABLE costs ADD COLUMN cautious INTEGER NOT NULL DEFAULT 0;
UPDATE costs SET currency = upper(trim(currency)), usd_rate = iif(upper(trim(currency)) = 'USD', 1, NULL),
    awaits_price = iif(cost IS NULL AND NOT subscription AND input_tokens + output_tokens > 0, model, NULL);
CREATE INDEX costs_awaiting_a_price ON costs (awaits_price) WHERE awaits_price IS NOT NULL;

-- The budget as it last stood in a month. It holds for later months until the next row.
CREATE TABLE budgets (
    month TEXT PRIMARY KEY,
    monthly REAL NOT NULL,
    currency TEXT NOT NULL,
    usd_rate REAL
) STRICT;
