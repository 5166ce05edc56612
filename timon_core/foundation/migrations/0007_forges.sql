ALTER TABLE project ADD COLUMN forge TEXT;
ALTER TABLE project ADD COLUMN forge_url TEXT;
ALTER TABLE project ADD COLUMN forge_repo TEXT;
ALTER TABLE project ADD COLUMN forge_secret TEXT;
ALTER TABLE project ADD COLUMN issue_label TEXT;
ALTER TABLE project ADD COLUMN issue_account_id INTEGER REFERENCES account;

-- When a project's forge was last asked, and how that went.
CREATE TABLE poll (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL UNIQUE REFERENCES project ON DELETE CASCADE,
    at TEXT,
    seen TEXT,
    nudges INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    retry_at TEXT,
    cause TEXT,
    reason TEXT,
    hint TEXT
);

-- These two outlive their task, so that its pull request is closed and its issue not taken again.
CREATE TABLE pull (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project,
    task_id INTEGER UNIQUE REFERENCES task ON DELETE SET NULL,
    branch TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    pushed_at TEXT NOT NULL,
    state TEXT NOT NULL,
    number INTEGER,
    earlier INTEGER NOT NULL,
    link TEXT,
    ci TEXT,
    described TEXT,
    heard TEXT NOT NULL,
    owed TEXT NOT NULL,
    sent_back TEXT,
    repaired TEXT,
    excused TEXT,
    enqueued INTEGER NOT NULL,
    entries INTEGER NOT NULL,
    repairs INTEGER NOT NULL,
    rounds INTEGER NOT NULL,
    asked INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL,
    stamp TEXT,
    changed_at TEXT NOT NULL,
    look_at TEXT
);
CREATE INDEX pull_state ON pull (state, project_id);

CREATE TABLE issue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project,
    repo TEXT NOT NULL,
    number INTEGER NOT NULL,
    link TEXT NOT NULL,
    state TEXT NOT NULL,
    task_id INTEGER UNIQUE REFERENCES task ON DELETE SET NULL,
    label TEXT NOT NULL,
    labelling TEXT,
    stamp TEXT,
    withdrawn INTEGER NOT NULL,
    mark TEXT,
    said TEXT,
    UNIQUE (project_id, repo, number)
);
CREATE INDEX issue_state ON issue (state, project_id);
