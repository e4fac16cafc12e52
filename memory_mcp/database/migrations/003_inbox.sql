-- How far each transcript and document has been turned into notes. None of their text is kept here.
CREATE TABLE inbox_progress (
    -- A transcript's file name, or the hash of a document's text.
    source TEXT NOT NULL,
    repository TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    -- The byte at which the first unfinished message starts, and how many characters of it are done.
    byte INTEGER NOT NULL,
    character INTEGER NOT NULL,
    PRIMARY KEY (repository, source)
) WITHOUT ROWID;

-- Where a page of read_inbox ended, until the agent says that it is done with it.
CREATE TABLE inbox_cursors (
    cursor TEXT PRIMARY KEY,
    repository TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    created REAL NOT NULL,
    -- A JSON object: source -> [byte, character].
    positions TEXT NOT NULL
);
