-- What the user accepted about a project besides its verify commands.
ALTER TABLE projects ADD COLUMN terms TEXT NOT NULL DEFAULT '{}';
-- Of its folder, so that another one put in its place is noticed. Null if it was never recorded.
ALTER TABLE projects ADD COLUMN inode INTEGER;

ALTER TABLE tasks ADD COLUMN spent TEXT NOT NULL DEFAULT '{}';

CREATE TABLE task_log (
    task TEXT NOT NULL REFERENCES tasks (id),
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE INDEX task_log_by_task ON task_log (task);
