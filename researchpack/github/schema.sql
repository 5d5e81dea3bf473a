PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
PRAGMA cache_size = -24000;  -- KiB: enough for the tables that scoring looks into for each passage

CREATE TABLE IF NOT EXISTS repos (
    name TEXT PRIMARY KEY,
    id INTEGER NOT NULL,  -- GitHub's: a name can pass to another repository
    private INTEGER NOT NULL,
    checked REAL,
    problem TEXT
);

-- How far each part of an update has got, as JSON.
CREATE TABLE IF NOT EXISTS marks (
    repo TEXT NOT NULL REFERENCES repos ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (repo, name)
);

-- What is known to be missing, and takes a request of its own.
CREATE TABLE IF NOT EXISTS backlog (
    repo TEXT NOT NULL REFERENCES repos ON DELETE CASCADE,
    chore TEXT NOT NULL,
    name TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (repo, chore, name)
);

-- Only what filters need, so that scanning it is quick. New text gets a new, higher id.
CREATE TABLE IF NOT EXISTS items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    repo TEXT NOT NULL REFERENCES repos ON DELETE CASCADE,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    topic TEXT NOT NULL,
    created TEXT,
    updated TEXT,
    noise INTEGER NOT NULL,
    stored REAL NOT NULL,
    UNIQUE (repo, type, name)
);
CREATE INDEX IF NOT EXISTS items_by_topic ON items (topic);

CREATE TABLE IF NOT EXISTS contents (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    fields TEXT NOT NULL,  -- the Item as JSON, less its text
    text TEXT NOT NULL
);

-- An issue's state, labels, milestone and assignees, with their case folded.
CREATE TABLE IF NOT EXISTS facts (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    topic TEXT NOT NULL,
    PRIMARY KEY (item, name, value)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS facts_by_value ON facts (name, value, topic);

CREATE TABLE IF NOT EXISTS mentions (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    topic TEXT NOT NULL,
    PRIMARY KEY (item, topic)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS mentions_by_topic ON mentions (topic);

CREATE VIEW IF NOT EXISTS documents AS
SELECT item AS id, json_extract(fields, '$.title') AS title, text FROM contents;
