-- Ids are AUTOINCREMENT where they name a folder, a branch or a cursor: those must never recur.

CREATE TABLE account (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role TEXT NOT NULL,
    created_at TEXT NOT NULL
);
INSERT INTO account VALUES (1, 'owner', 'admin', strftime('%Y-%m-%dT%H:%M:%f000+00:00', 'now'));

CREATE TABLE token (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    account_id INTEGER NOT NULL REFERENCES account,
    label TEXT,
    mission_id INTEGER REFERENCES mission ON DELETE CASCADE,
    task_id INTEGER,
    project_id INTEGER,
    created_at TEXT NOT NULL,
    revoked_at TEXT
);
CREATE INDEX token_mission ON token (mission_id);

CREATE TABLE setting (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    value TEXT NOT NULL
);

-- Events outlive what they tell of, so they have no foreign keys.
CREATE TABLE event (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    message TEXT NOT NULL,
    project_id INTEGER,
    task_id INTEGER,
    data TEXT NOT NULL
);
CREATE INDEX event_task ON event (task_id);

CREATE TABLE receipt (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account,
    key TEXT NOT NULL,
    request TEXT NOT NULL,
    result TEXT NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (account_id, key)
);
CREATE INDEX receipt_age ON receipt (created_at);

CREATE TABLE project (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    slug TEXT NOT NULL UNIQUE COLLATE NOCASE,
    cwd TEXT NOT NULL,
    git_dir TEXT,
    prefix TEXT NOT NULL,
    base TEXT,
    "check" TEXT,
    setup TEXT,
    copy_globs TEXT NOT NULL,
    pass_env TEXT NOT NULL,
    allow TEXT NOT NULL,
    created_at TEXT NOT NULL,
    CHECK ((git_dir IS NULL) = (base IS NULL))
);

-- A pause without a project holds the whole board.
CREATE TABLE pause (
    id INTEGER PRIMARY KEY,
    project_id INTEGER REFERENCES project
);
CREATE UNIQUE INDEX pause_once ON pause (coalesce(project_id, 0));

CREATE TABLE backend (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    command TEXT NOT NULL,
    closes_on_exit INTEGER NOT NULL
);

CREATE TABLE agent (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    project_id INTEGER REFERENCES project,
    role TEXT,
    backend TEXT,
    model TEXT,
    permission_mode TEXT NOT NULL,
    system_prompt TEXT NOT NULL,
    allowed_tools TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX agent_project ON agent (project_id);

CREATE TABLE task (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL CHECK (title <> ''),
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 5),
    project_id INTEGER REFERENCES project,
    pipeline TEXT,
    chain_id INTEGER REFERENCES task,
    agent_id INTEGER REFERENCES agent,
    run_by_id INTEGER REFERENCES agent,
    run_by_reason TEXT,
    backend TEXT,
    model TEXT,
    account_id INTEGER NOT NULL REFERENCES account,
    launched_by INTEGER,
    depth INTEGER NOT NULL,
    lands INTEGER NOT NULL,
    released INTEGER NOT NULL,
    follow_up INTEGER NOT NULL,
    no_changes INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    rounds INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    restarts INTEGER NOT NULL,
    "commit" TEXT,
    verdict TEXT CHECK (verdict IN ('approved', 'changes_requested')),
    merged_sha TEXT,
    verified INTEGER,
    checked INTEGER,
    start_at TEXT,
    not_before TEXT,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    blocked_reason TEXT,
    setback TEXT,
    summary TEXT,
    comment TEXT,
    description TEXT NOT NULL,
    -- The board's order: open chains, then priority, then age; finished tasks last, newest first.
    position INTEGER GENERATED ALWAYS AS (
        CASE WHEN status IN ('PENDING', 'IN_PROGRESS', 'BLOCKED')
        THEN ((chain_id IS NULL) * 5 + 5 - priority) * (1 << 40) + id
        ELSE (1 << 50) - id END
    ) STORED,
    CHECK ((status = 'BLOCKED') = (blocked_reason IS NOT NULL)),
    CHECK (merged_sha IS NULL OR status NOT IN ('PENDING', 'IN_PROGRESS', 'BLOCKED')),
    CHECK (type <> 'merge' OR status <> 'DONE' OR merged_sha IS NOT NULL)
);
CREATE INDEX task_position ON task (position);
CREATE INDEX task_status ON task (status, position);
CREATE INDEX task_project ON task (project_id, position);
CREATE INDEX task_chain ON task (chain_id) WHERE chain_id IS NOT NULL;
CREATE INDEX task_launcher ON task (launched_by) WHERE launched_by IS NOT NULL;
CREATE INDEX task_follow_up ON task (follow_up);
CREATE UNIQUE INDEX task_one_merge_per_chain ON task (chain_id) WHERE type = 'merge';

CREATE TABLE dependency (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    needs_id INTEGER NOT NULL REFERENCES task,
    UNIQUE (task_id, needs_id),
    CHECK (task_id <> needs_id)
);
CREATE INDEX dependency_needs ON dependency (needs_id);

CREATE TABLE mission (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER REFERENCES task ON DELETE CASCADE,
    project_id INTEGER REFERENCES project,
    agent_id INTEGER NOT NULL REFERENCES agent,
    account_id INTEGER NOT NULL REFERENCES account,
    backend TEXT NOT NULL,
    model TEXT,
    session_id TEXT NOT NULL,
    turn INTEGER NOT NULL,
    closed_task INTEGER NOT NULL,
    outcome TEXT,
    error TEXT,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    CHECK ((outcome IS NULL) = (ended_at IS NULL))
);
CREATE INDEX mission_task ON mission (task_id);
CREATE UNIQUE INDEX mission_one_live_per_task ON mission (task_id) WHERE ended_at IS NULL;

-- One process under a keeper: an agent's turn, a set-up, a commit, a check or a move of the base.
CREATE TABLE run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    attempt INTEGER NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    mission_id INTEGER REFERENCES mission ON DELETE CASCADE,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    UNIQUE (task_id, attempt, key)
);
CREATE INDEX run_mission ON run (mission_id) WHERE mission_id IS NOT NULL;
CREATE UNIQUE INDEX run_one_live_per_task ON run (task_id) WHERE ended_at IS NULL;

CREATE TABLE worktree (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    branch TEXT NOT NULL,
    fork TEXT NOT NULL,
    state TEXT NOT NULL,
    copied TEXT NOT NULL,
    problem TEXT
);
CREATE INDEX worktree_state ON worktree (state);

CREATE TABLE landing (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    base_tip TEXT,
    candidate TEXT,
    passed TEXT,
    conflicts TEXT NOT NULL,
    resolutions INTEGER NOT NULL,
    torn INTEGER NOT NULL,
    hold TEXT
);
CREATE INDEX landing_held ON landing (task_id) WHERE hold IS NOT NULL
