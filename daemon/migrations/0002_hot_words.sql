CREATE TABLE hot_words (
    word TEXT PRIMARY KEY COLLATE NOCASE,
    misheard_as TEXT NOT NULL,
    created_at TEXT NOT NULL
) STRICT;
