CREATE TABLE repositories (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    default_branch TEXT NOT NULL
);

-- Where a repository has been seen: one row for each clone, or for a folder without git.
CREATE TABLE locations (
    -- Git's common directory, which a clone's worktrees share, or the folder itself.
    path TEXT PRIMARY KEY,
    repository TEXT NOT NULL REFERENCES repositories (id),
    -- The main checkout. NULL for a bare clone.
    root TEXT,
    name TEXT NOT NULL,
    -- Stays the same when the folder is moved, and changes when it is made again.
    birthmark TEXT NOT NULL,
    -- Changes with git's config file, and so tells when `remote` must be read again.
    config_stamp TEXT,
    remote TEXT,
    root_commit TEXT,
    head_commit TEXT
);
CREATE INDEX locations_by_repository ON locations (repository);

-- Subfolders that were indexed on their own, and so answer to their own name.
CREATE TABLE aliases (
    repository TEXT NOT NULL REFERENCES repositories (id),
    folder TEXT NOT NULL,
    PRIMARY KEY (repository, folder)
);

-- What was last seen of a branch in a clone. Git forgets all of it when the branch is deleted.
CREATE TABLE sightings (
    location TEXT NOT NULL REFERENCES locations (path) ON UPDATE CASCADE ON DELETE CASCADE,
    branch TEXT NOT NULL,
    -- Changes whenever the branch or its reflog does.
    stamp TEXT NOT NULL,
    tip TEXT,
    -- Whether a commit was made on it. NULL if the reflog does not say.
    worked INTEGER,
    -- The time of the reflog's last entry. With `tip`, it shows whether a later reflog goes on from this one.
    logged_at INTEGER,
    -- When the name was taken for new work.
    reused_at REAL,
    log_length INTEGER NOT NULL,
    PRIMARY KEY (location, branch)
);
