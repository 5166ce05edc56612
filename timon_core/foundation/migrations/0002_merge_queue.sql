ALTER TABLE project ADD COLUMN keep_globs TEXT NOT NULL DEFAULT '[]';
ALTER TABLE project ADD COLUMN protect_globs TEXT NOT NULL DEFAULT '[]';
ALTER TABLE project ADD COLUMN approval TEXT NOT NULL DEFAULT 'risky'
    CHECK (approval IN ('none', 'risky', 'all'));
ALTER TABLE project ADD COLUMN merge_style TEXT NOT NULL DEFAULT 'merge'
    CHECK (merge_style IN ('merge', 'squash', 'rebase'));

-- A merge task's place in the merge queue.
CREATE TABLE entry (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    state TEXT NOT NULL CHECK (state IN (
        'arriving', 'proving', 'queued', 'conflicted', 'reviewing', 'returned', 'published', 'landed'
    )),
    since INTEGER NOT NULL DEFAULT 0,
    asked INTEGER NOT NULL DEFAULT 0,
    message TEXT,
    squash INTEGER NOT NULL DEFAULT 0,
    onto TEXT,
    candidate TEXT,
    tree TEXT,
    passed INTEGER NOT NULL,
    torn INTEGER NOT NULL,
    conflicts TEXT NOT NULL,
    incoming TEXT,
    member_id INTEGER,
    other_side TEXT,
    resolutions INTEGER NOT NULL,
    rejections INTEGER NOT NULL DEFAULT 0,
    hangs INTEGER NOT NULL DEFAULT 0,
    refused TEXT,
    doubted INTEGER NOT NULL,
    link TEXT,
    hold TEXT,
    CHECK (state <> 'conflicted' OR incoming NOTNULL),
    CHECK (state <> 'proving' OR tree NOTNULL),
    CHECK (NOT passed OR candidate NOTNULL)
);
CREATE INDEX entry_state ON entry (state);
CREATE INDEX entry_held ON entry (task_id) WHERE hold IS NOT NULL;

INSERT INTO entry (
    id, task_id, state, onto, candidate, passed, torn, conflicts, incoming, member_id, resolutions,
    refused, doubted, link, hold
)
SELECT
    old.id, old.task_id,
    CASE
    WHEN task.merged_sha NOTNULL THEN 'landed'
    WHEN old.conflicts <> '[]' AND old.base_tip NOTNULL THEN 'conflicted'
    WHEN task."commit" ISNULL AND task.chain_id NOTNULL THEN 'returned'
    WHEN old.published NOTNULL THEN 'published'
    WHEN old.candidate NOTNULL THEN 'queued'
    ELSE 'arriving'
    END,
    old.base_tip, old.candidate, old.passed NOTNULL AND old.candidate NOTNULL, old.torn,
    old.conflicts, iif(old.conflicts <> '[]', old.base_tip, NULL),
    iif(old.incoming ISNULL, NULL, (
        SELECT min(id) FROM task AS member
        WHERE member.pipeline = 'code-group' AND member."commit" = old.incoming
    )),
    old.resolutions, old.rejected, old.asked, old.link, old.hold
FROM landing AS old JOIN task ON task.id = old.task_id;
DROP TABLE landing;

-- How a task's work came to be in the base. Its commit is the task's `merged_sha`.
CREATE TABLE landing (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    base TEXT NOT NULL,
    verified INTEGER NOT NULL,
    checked INTEGER NOT NULL,
    work_from TEXT,
    work_to TEXT,
    dropped TEXT
);
CREATE INDEX landing_dropped ON landing (task_id) WHERE dropped IS NOT NULL;

INSERT INTO landing (task_id, base, verified, checked, work_from, work_to)
SELECT
    task.id, coalesce(project.base, ''), coalesce(verified, 1), coalesce(checked, 0), work_from,
    work_to
FROM task LEFT JOIN project ON project.id = task.project_id
WHERE merged_sha NOTNULL ORDER BY closed_order;
ALTER TABLE task DROP COLUMN work_from;
ALTER TABLE task DROP COLUMN work_to;
ALTER TABLE task DROP COLUMN verified;
ALTER TABLE task DROP COLUMN checked;

-- What a chain's coder has said of its work, and what the guards and a person have.
CREATE TABLE submission (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    message TEXT,
    meant TEXT NOT NULL,
    inspected TEXT,
    policy TEXT,
    flags TEXT NOT NULL,
    told TEXT,
    approved TEXT
);

-- What was last seen of a project's base.
CREATE TABLE gate (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL UNIQUE REFERENCES project ON DELETE CASCADE,
    tip TEXT,
    tree TEXT,
    red INTEGER NOT NULL,
    followed TEXT NOT NULL,
    followed_to INTEGER NOT NULL
);

-- One run of a project's set-up and check. It has no outcome while it is under way.
CREATE TABLE checkrun (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    recipe TEXT NOT NULL,
    purpose TEXT NOT NULL CHECK (purpose IN ('merge', 'base', 'proof')),
    "commit" TEXT NOT NULL,
    tree TEXT NOT NULL,
    base_tree TEXT NOT NULL,
    host_id INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    limit_ms INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    outcome TEXT CHECK (outcome IN ('passed', 'failed', 'hung')),
    seconds REAL NOT NULL,
    what TEXT NOT NULL,
    output TEXT NOT NULL
);
CREATE INDEX checkrun_recent ON checkrun (project_id);
CREATE INDEX checkrun_tree ON checkrun (tree);
CREATE UNIQUE INDEX checkrun_one_at_a_time ON checkrun (project_id) WHERE outcome IS NULL;

-- The chains whose work a run checks.
CREATE TABLE checkmember (
    id INTEGER PRIMARY KEY,
    check_id INTEGER NOT NULL REFERENCES checkrun ON DELETE CASCADE,
    task_id INTEGER NOT NULL,
    UNIQUE (check_id, task_id)
);
CREATE INDEX checkmember_task ON checkmember (task_id)
