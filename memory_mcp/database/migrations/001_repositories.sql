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

-- What was last seen of a branch. Git forgets all of it when the branch is deleted.
CREATE TABLE branch_tips (
    repository TEXT NOT NULL REFERENCES repositories (id),
    branch TEXT NOT NULL,
    tip TEXT NOT NULL,
    -- The commit that it started from.
    start TEXT NOT NULL,
    -- Whether a commit was ever made on it.
    worked INTEGER NOT NULL,
    PRIMARY KEY (repository, branch)
);
