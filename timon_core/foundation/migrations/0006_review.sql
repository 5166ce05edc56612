ALTER TABLE task ADD COLUMN approval TEXT;
ALTER TABLE task ADD COLUMN taken_by TEXT;
ALTER TABLE task ADD COLUMN by_hand INTEGER NOT NULL DEFAULT 0;
ALTER TABLE task ADD COLUMN undecided INTEGER NOT NULL DEFAULT 0;
ALTER TABLE task ADD COLUMN attempt_of INTEGER REFERENCES task;
CREATE INDEX task_attempt_of ON task (attempt_of) WHERE attempt_of IS NOT NULL;

ALTER TABLE worktree ADD COLUMN resume_at TEXT;
ALTER TABLE worktree ADD COLUMN saved TEXT;

ALTER TABLE submission ADD COLUMN rebriefed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submission ADD COLUMN to_merge TEXT;

-- What is said about a chain's work. `task_id` is its head, and `sent_to` the task that is to deal
-- with it.
CREATE TABLE comment (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    parent_id INTEGER REFERENCES comment ON DELETE CASCADE,
    author TEXT NOT NULL,
    by_agent INTEGER NOT NULL,
    from_task INTEGER,
    at TEXT NOT NULL,
    "commit" TEXT,
    path TEXT,
    line INTEGER,
    sent_to INTEGER REFERENCES task ON DELETE SET NULL,
    resolved INTEGER NOT NULL,
    code TEXT,
    text TEXT NOT NULL,
    CHECK (line IS NULL OR (path IS NOT NULL AND "commit" IS NOT NULL))
);
CREATE INDEX comment_task ON comment (task_id);
CREATE INDEX comment_parent ON comment (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX comment_sent_to ON comment (sent_to) WHERE sent_to IS NOT NULL;

-- The last two commits of a chain that an account has read.
CREATE TABLE look (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    latest TEXT NOT NULL,
    earlier TEXT,
    UNIQUE (task_id, account_id)
);

-- One of several goes at a head's brief. `work_id` is the task that makes it.
CREATE TABLE attempt (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    number INTEGER NOT NULL,
    backend TEXT,
    model TEXT,
    work_id INTEGER UNIQUE REFERENCES task ON DELETE SET NULL,
    "commit" TEXT,
    passed INTEGER,
    checked INTEGER NOT NULL,
    proposed INTEGER NOT NULL,
    picked INTEGER NOT NULL,
    findings TEXT,
    reason TEXT,
    UNIQUE (task_id, number)
);
CREATE UNIQUE INDEX attempt_one_picked ON attempt (task_id) WHERE picked;
