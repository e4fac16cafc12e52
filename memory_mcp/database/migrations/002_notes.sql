-- Times are seconds since 1970. Long columns come last, so that a scan need not read them.
CREATE TABLE notes (
    -- Dense and never used again, so that arrays in memory can be indexed by it.
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    -- Shared by a note and its copy in main.
    lineage TEXT NOT NULL,
    repository TEXT NOT NULL REFERENCES repositories (id),
    -- A branch, or one of the reserved scopes, which start with a colon.
    scope TEXT NOT NULL,
    created REAL NOT NULL,
    -- When its content was last set. A promoted copy takes this from its original.
    revised REAL NOT NULL,
    -- When anything last happened to it, other than being read.
    touched REAL NOT NULL,
    -- When a search last returned it, to within a day.
    used REAL,
    -- When someone last decided about it after its branch had ended, or promoted it.
    reviewed REAL,
    trashed REAL,
    -- Whether it went to the trash with its whole branch.
    pruned INTEGER NOT NULL,
    -- The note of the same scope that took its place. That note may since have been deleted.
    replaced_by TEXT,
    promoted_from TEXT,
    promoted_branch TEXT,
    verdict TEXT CHECK (verdict IN ('confirmed', 'doubted')),
    pinned INTEGER NOT NULL,
    suspect INTEGER NOT NULL,
    -- Whether the code that its text mentions has still to be looked up.
    unanchored INTEGER NOT NULL,
    -- What its vector is stored under, and how identical text is found.
    text_key INTEGER NOT NULL,
    term_count INTEGER NOT NULL,
    kind TEXT,
    key TEXT COLLATE NOCASE,
    source TEXT,
    session_id TEXT,
    tags TEXT NOT NULL,
    metadata TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX notes_by_age ON notes (repository, scope, created);
CREATE INDEX notes_by_activity ON notes (repository, scope, trashed, replaced_by, touched);
CREATE INDEX notes_by_lineage ON notes (lineage, scope);
CREATE INDEX notes_by_text ON notes (text_key);
CREATE INDEX notes_by_kind ON notes (kind) WHERE kind IS NOT NULL;
CREATE INDEX notes_by_key ON notes (key) WHERE key IS NOT NULL;
CREATE INDEX notes_in_trash ON notes (trashed) WHERE trashed IS NOT NULL;
CREATE INDEX notes_unanchored ON notes (repository, scope) WHERE unanchored;
CREATE INDEX notes_suspect ON notes (repository) WHERE suspect;

-- `notes.tags` again, without case, for look-up.
CREATE TABLE note_tags (
    tag TEXT NOT NULL,
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    PRIMARY KEY (tag, note)
) WITHOUT ROWID;
CREATE INDEX note_tags_by_note ON note_tags (note);

-- The keyword index: each note's `words.terms`, joined by spaces. The rowid is the note's number.
CREATE VIRTUAL TABLE note_terms USING fts5 (terms, tokenize = 'ascii');
CREATE VIRTUAL TABLE note_postings USING fts5vocab (note_terms, 'instance');

-- A link belongs to one note and points at a lineage, so it outlasts the promotion of either end.
CREATE TABLE note_links (
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    lineage TEXT NOT NULL,
    type TEXT NOT NULL COLLATE NOCASE,
    strength REAL NOT NULL,
    automatic INTEGER NOT NULL,
    -- Set on an automatic link between notes that a review should look at together.
    likeness TEXT CHECK (likeness IN ('duplicate', 'conflicting')),
    PRIMARY KEY (note, lineage, type)
) WITHOUT ROWID;
CREATE INDEX note_links_by_lineage ON note_links (lineage);
CREATE INDEX note_links_to_review ON note_links (likeness, strength) WHERE likeness IS NOT NULL;

CREATE TABLE supersessions (
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    lineage TEXT NOT NULL,
    PRIMARY KEY (note, lineage)
) WITHOUT ROWID;
CREATE INDEX supersessions_by_lineage ON supersessions (lineage);

-- One row for each version of a file or symbol that a note is known to be true of.
CREATE TABLE anchors (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    -- The entity as first anchored, which all versions of one anchor share.
    entity TEXT NOT NULL,
    -- The entity's id when this version was accepted.
    place TEXT NOT NULL,
    -- Whether the writer listed it, rather than mentioned it.
    named INTEGER NOT NULL,
    -- A digest of its source. Empty until there is code to look it up in, and `absent` if its loss was accepted.
    fingerprint TEXT NOT NULL,
    -- A digest of the whole file's bytes. While that is the same, nothing need be compared.
    content TEXT NOT NULL,
    -- Entities that resembled it even then, and so can't be where it moved to. A JSON list, in which
    -- `::name` is a symbol of its own file.
    lookalikes TEXT NOT NULL,
    UNIQUE (note, entity, place, fingerprint, content)
);
CREATE INDEX anchors_by_place ON anchors (place, number, note);
CREATE INDEX anchors_by_fingerprint ON anchors (fingerprint);

-- The source behind a fingerprint, compressed, and held once however many notes accept it.
CREATE TABLE anchor_sources (
    fingerprint TEXT PRIMARY KEY,
    source BLOB NOT NULL
);

CREATE TABLE note_history (
    number INTEGER PRIMARY KEY,
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    at REAL NOT NULL,
    event TEXT NOT NULL,
    -- A JSON object. For an edit, the values that it replaced.
    details TEXT NOT NULL
);
CREATE INDEX note_history_by_note ON note_history (note);

-- The last change to each note, deleted ones included. Caches and services keep the highest `number`
-- that they have seen. Triggers write it, so that no way of changing a note can leave it out.
CREATE TABLE note_changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    note INTEGER NOT NULL UNIQUE,
    id TEXT NOT NULL
);

CREATE VIEW changed_lineage (lineage) AS SELECT NULL;
CREATE TRIGGER log_lineage INSTEAD OF INSERT ON changed_lineage BEGIN
    DELETE FROM note_changes WHERE note IN (SELECT number FROM notes WHERE lineage = new.lineage);
    INSERT INTO note_changes (note, id) SELECT number, id FROM notes WHERE lineage = new.lineage;
END;

CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    INSERT INTO changed_lineage VALUES (new.lineage);
END;
-- What one note of a lineage does decides whether the others, and those that it supersedes, are visible.
CREATE TRIGGER note_changed AFTER UPDATE ON notes BEGIN
    INSERT INTO changed_lineage
    SELECT old.lineage UNION SELECT new.lineage UNION SELECT lineage FROM supersessions WHERE note = new.number;
END;
CREATE TRIGGER note_deleted BEFORE DELETE ON notes BEGIN
    INSERT INTO changed_lineage VALUES (old.lineage);
    DELETE FROM note_terms WHERE rowid = old.number;
END;
CREATE TRIGGER supersession_added AFTER INSERT ON supersessions BEGIN
    INSERT INTO changed_lineage SELECT new.lineage UNION SELECT lineage FROM notes WHERE number = new.note;
END;
CREATE TRIGGER supersession_deleted AFTER DELETE ON supersessions BEGIN
    INSERT INTO changed_lineage SELECT old.lineage UNION SELECT lineage FROM notes WHERE number = old.note;
END;
CREATE TRIGGER link_added AFTER INSERT ON note_links BEGIN
    INSERT INTO changed_lineage SELECT lineage FROM notes WHERE number = new.note;
END;
CREATE TRIGGER link_deleted AFTER DELETE ON note_links BEGIN
    INSERT INTO changed_lineage SELECT lineage FROM notes WHERE number = old.note;
END;
CREATE TRIGGER anchor_added AFTER INSERT ON anchors BEGIN
    INSERT INTO changed_lineage SELECT lineage FROM notes WHERE number = new.note;
END;
CREATE TRIGGER anchor_deleted AFTER DELETE ON anchors BEGIN
    INSERT INTO changed_lineage SELECT lineage FROM notes WHERE number = old.note;
END;
