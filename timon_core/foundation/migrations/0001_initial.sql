-- Ids are AUTOINCREMENT where they name a folder, a branch or a cursor: those must never recur.

CREATE TABLE account (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role TEXT NOT NULL,
    disabled INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    CHECK (id <> 1 OR (role = 'admin' AND NOT disabled))
);
INSERT INTO account VALUES (1, 'owner', 'admin', 0, strftime('%Y-%m-%dT%H:%M:%f000+00:00', 'now'));

-- A built-in role has no row until it is edited.
CREATE TABLE accountrole (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    permissions TEXT NOT NULL
);

CREATE TABLE token (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    label TEXT,
    pool TEXT,
    mission_id INTEGER REFERENCES mission ON DELETE CASCADE,
    task_id INTEGER,
    project_id INTEGER,
    created_at TEXT NOT NULL,
    expires_at TEXT,
    revoked_at TEXT
);
CREATE INDEX token_mission ON token (mission_id);

CREATE TABLE signin (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    url TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    used INTEGER NOT NULL
);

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
    by_user TEXT COLLATE NOCASE,
    by_mission INTEGER,
    private_to INTEGER,
    message TEXT NOT NULL,
    project_id INTEGER,
    task_id INTEGER,
    data TEXT NOT NULL
);
CREATE INDEX event_task ON event (task_id);
CREATE INDEX event_kind ON event (kind);

CREATE TABLE receipt (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    key TEXT NOT NULL,
    request TEXT NOT NULL,
    result TEXT NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (account_id, key)
);
CREATE INDEX receipt_age ON receipt (created_at);

CREATE TABLE plugin (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    enabled INTEGER NOT NULL
);

-- `key` is the name with its case folded: NOCASE knows ASCII only.
CREATE TABLE workspace (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE
);
INSERT INTO workspace VALUES (1, 'Default', 'default');

CREATE TABLE project (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    slug TEXT NOT NULL UNIQUE COLLATE NOCASE,
    workspace_id INTEGER NOT NULL REFERENCES workspace,
    cwd TEXT,
    git_dir TEXT,
    prefix TEXT NOT NULL,
    base TEXT,
    remote TEXT,
    push INTEGER NOT NULL,
    landing TEXT NOT NULL CHECK (landing IN ('auto', 'manual')),
    publish TEXT,
    "check" TEXT,
    setup TEXT,
    copy_globs TEXT NOT NULL,
    pass_env TEXT NOT NULL,
    allow TEXT NOT NULL,
    fallback_backend TEXT,
    fallback_model TEXT,
    created_at TEXT NOT NULL,
    CHECK ((git_dir IS NULL) = (base IS NULL))
);

CREATE TABLE member (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    UNIQUE (project_id, account_id)
);

-- A pause without a project or a series holds the whole board.
CREATE TABLE pause (
    id INTEGER PRIMARY KEY,
    project_id INTEGER REFERENCES project,
    series TEXT COLLATE NOCASE
);
CREATE UNIQUE INDEX pause_once ON pause (coalesce(project_id, 0), coalesce(series, ''));

CREATE TABLE backend (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    command TEXT NOT NULL,
    closes_on_exit INTEGER NOT NULL,
    models TEXT NOT NULL,
    plugin TEXT
);

CREATE TABLE probe (
    id INTEGER PRIMARY KEY,
    backend TEXT NOT NULL UNIQUE,
    asked_at TEXT,
    path TEXT,
    version TEXT,
    signed_in INTEGER,
    problem TEXT,
    broken INTEGER NOT NULL,
    models TEXT NOT NULL,
    models_complete INTEGER NOT NULL,
    default_model TEXT,
    quota TEXT NOT NULL,
    quota_at TEXT
);

-- An empty pool is this machine.
CREATE TABLE closure (
    id INTEGER PRIMARY KEY,
    backend TEXT NOT NULL,
    pool TEXT NOT NULL DEFAULT '',
    cause TEXT NOT NULL,
    until TEXT NOT NULL,
    UNIQUE (backend, pool)
);

CREATE TABLE worker (
    id INTEGER PRIMARY KEY,
    pool TEXT NOT NULL,
    name TEXT NOT NULL,
    slots INTEGER NOT NULL,
    backends TEXT NOT NULL,
    seen_at TEXT NOT NULL,
    UNIQUE (pool, name)
);

CREATE TABLE agent (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    project_id INTEGER REFERENCES project,
    role TEXT,
    backend TEXT,
    model TEXT,
    pool TEXT,
    permission_mode TEXT NOT NULL,
    system_prompt TEXT NOT NULL,
    allowed_tools TEXT NOT NULL,
    skills TEXT NOT NULL,
    mcp_servers TEXT NOT NULL,
    excluded_tools TEXT NOT NULL,
    ceiling TEXT,
    cwd TEXT,
    memory_scope TEXT NOT NULL,
    chief_id INTEGER REFERENCES agent,
    automatic INTEGER NOT NULL,
    deleted INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    CHECK (id <> 1 OR (project_id IS NULL AND chief_id IS NULL AND NOT deleted))
);
CREATE INDEX agent_project ON agent (project_id);
INSERT INTO agent (
    id, name, role, permission_mode, system_prompt, allowed_tools, skills, mcp_servers,
    excluded_tools, memory_scope, automatic, deleted, created_at
) VALUES (
    1, 'main', 'orchestrator', 'acceptEdits', '', '[]', '[]', '[]',
    '[]', 'agent', 1, 0, strftime('%Y-%m-%dT%H:%M:%f000+00:00', 'now')
);

CREATE TABLE doc (
    id INTEGER PRIMARY KEY,
    agent_id INTEGER NOT NULL REFERENCES agent,
    name TEXT NOT NULL COLLATE NOCASE,
    updated_at TEXT NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (agent_id, name)
);

CREATE TABLE avatar (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id INTEGER NOT NULL UNIQUE REFERENCES agent,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL
);

-- An MCP server. `agent_id` is the agent that declared it.
CREATE TABLE server (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    url TEXT,
    command TEXT,
    args TEXT NOT NULL,
    sealed TEXT NOT NULL,
    agent_id INTEGER REFERENCES agent ON DELETE SET NULL,
    updated_at TEXT NOT NULL,
    CHECK ((url IS NULL) <> (command IS NULL))
);

CREATE TABLE secret (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    mode TEXT NOT NULL CHECK (mode IN ('inject', 'broker')),
    hosts TEXT NOT NULL,
    header TEXT,
    scheme TEXT,
    username TEXT,
    git INTEGER NOT NULL,
    note TEXT,
    updated_at TEXT NOT NULL,
    sealed TEXT NOT NULL
);

-- A secret's grant, to a project or to an agent.
CREATE TABLE holder (
    id INTEGER PRIMARY KEY,
    secret_id INTEGER NOT NULL REFERENCES secret ON DELETE CASCADE,
    project_id INTEGER REFERENCES project ON DELETE CASCADE,
    agent_id INTEGER REFERENCES agent ON DELETE CASCADE,
    UNIQUE (secret_id, project_id),
    UNIQUE (secret_id, agent_id),
    CHECK ((project_id IS NULL) <> (agent_id IS NULL))
);

CREATE TABLE pin (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project,
    type TEXT NOT NULL,
    agent_id INTEGER REFERENCES agent,
    backend TEXT,
    model TEXT,
    UNIQUE (project_id, type)
);

-- An empty group is the series in general; an empty role is every role.
CREATE TABLE choice (
    id INTEGER PRIMARY KEY,
    series TEXT NOT NULL COLLATE NOCASE,
    purpose TEXT NOT NULL CHECK (purpose IN ('primary', 'fallback')),
    plan_group TEXT NOT NULL COLLATE NOCASE,
    role TEXT NOT NULL,
    backend TEXT,
    model TEXT,
    UNIQUE (series, purpose, plan_group, role)
);

CREATE TABLE preset (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    models TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (account_id, key)
);

CREATE TABLE idea (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL CHECK (title <> ''),
    project_id INTEGER REFERENCES project,
    account_id INTEGER NOT NULL REFERENCES account,
    author TEXT NOT NULL,
    urgency TEXT,
    progress TEXT NOT NULL,
    links TEXT NOT NULL,
    reference TEXT,
    promoted_task_id INTEGER REFERENCES task ON DELETE SET NULL,
    resolution TEXT,
    public_note TEXT,
    duplicate_of TEXT,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    description TEXT NOT NULL
);
CREATE INDEX idea_project ON idea (project_id);
CREATE INDEX idea_promotion ON idea (promoted_task_id) WHERE promoted_task_id IS NOT NULL;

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
    fallback_backend TEXT,
    fallback_model TEXT,
    pool TEXT,
    permission_mode TEXT,
    ceiling TEXT,
    extra_allowed_tools TEXT NOT NULL,
    extra_skills TEXT NOT NULL,
    extra_mcp_servers TEXT NOT NULL,
    series TEXT COLLATE NOCASE,
    plan_group TEXT,
    todo_id INTEGER REFERENCES idea ON DELETE SET NULL,
    about_id INTEGER,
    reverted_by INTEGER,
    account_id INTEGER NOT NULL REFERENCES account,
    launched_by INTEGER REFERENCES mission ON DELETE SET NULL,
    creator_id INTEGER REFERENCES agent,
    creator_backend TEXT,
    creator_model TEXT,
    depth INTEGER NOT NULL,
    causes TEXT NOT NULL DEFAULT '[]',
    lands INTEGER NOT NULL,
    in_place INTEGER NOT NULL,
    released INTEGER NOT NULL,
    blocked_by_person INTEGER NOT NULL,
    closed_order INTEGER,
    follow_up INTEGER NOT NULL,
    unreturned INTEGER NOT NULL,
    no_changes INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    rounds INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    restarts INTEGER NOT NULL,
    "commit" TEXT,
    verdict TEXT CHECK (verdict IN ('approved', 'changes_requested')),
    merged_sha TEXT,
    work_from TEXT,
    work_to TEXT,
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
    -- The board's order: open chains, then priority, then age; then the finished, latest first.
    position INTEGER GENERATED ALWAYS AS (
        CASE
        WHEN status IN ('PENDING', 'IN_PROGRESS', 'BLOCKED')
            THEN ((chain_id IS NULL AND type <> 'merge') * 5 + 5 - priority) * (1 << 40) + id
        WHEN status = 'DONE' AND closed_order IS NULL THEN (5 - priority) * (1 << 40) + id
        ELSE coalesce((1 << 50) - closed_order, (1 << 51) - id)
        END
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
CREATE INDEX task_idea ON task (todo_id) WHERE todo_id IS NOT NULL;
CREATE INDEX task_about ON task (about_id) WHERE about_id IS NOT NULL;
CREATE UNIQUE INDEX task_closed_order ON task (closed_order);
CREATE INDEX task_follow_up ON task (follow_up);
CREATE INDEX task_unreturned ON task (unreturned);
CREATE UNIQUE INDEX task_one_merge_per_chain ON task (chain_id) WHERE type = 'merge';

CREATE TABLE dependency (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    needs_id INTEGER NOT NULL REFERENCES task,
    UNIQUE (task_id, needs_id),
    CHECK (task_id <> needs_id)
);
CREATE INDEX dependency_needs ON dependency (needs_id);

-- What an imported task or idea was in its backlog, so that the next import knows it.
CREATE TABLE origin (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    format TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    title TEXT NOT NULL,
    task_id INTEGER UNIQUE REFERENCES task ON DELETE CASCADE,
    idea_id INTEGER UNIQUE REFERENCES idea ON DELETE CASCADE,
    CHECK ((task_id IS NULL) <> (idea_id IS NULL))
);

CREATE TABLE pipeline (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    project_id INTEGER REFERENCES project,
    account_id INTEGER NOT NULL REFERENCES account,
    ceiling TEXT,
    created_at TEXT NOT NULL,
    description TEXT NOT NULL,
    definition TEXT NOT NULL
);

CREATE TABLE pipelinerun (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pipeline_id INTEGER NOT NULL REFERENCES pipeline ON DELETE CASCADE,
    created_at TEXT NOT NULL,
    input TEXT NOT NULL
);
CREATE INDEX pipelinerun_pipeline ON pipelinerun (pipeline_id);

CREATE TABLE steptask (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES pipelinerun ON DELETE CASCADE,
    step TEXT NOT NULL,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task,
    UNIQUE (run_id, step)
);

-- A routine is a trigger with a cron and a task.
CREATE TABLE "trigger" (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    noun TEXT NOT NULL CHECK (noun IN ('routine', 'trigger')),
    name TEXT NOT NULL COLLATE NOCASE,
    enabled INTEGER NOT NULL,
    project_id INTEGER REFERENCES project,
    account_id INTEGER NOT NULL REFERENCES account,
    ceiling TEXT,
    depth INTEGER NOT NULL,
    causes TEXT NOT NULL,
    cron TEXT,
    timezone TEXT,
    event TEXT,
    webhook TEXT,
    next_at TEXT,
    after_event INTEGER NOT NULL,
    conditions TEXT NOT NULL,
    per_hour INTEGER NOT NULL,
    "action" TEXT NOT NULL,
    agent_id INTEGER REFERENCES agent,
    task_type TEXT,
    priority INTEGER,
    workflow_id INTEGER REFERENCES workflow,
    host TEXT,
    sealed TEXT,
    last_task_id INTEGER,
    problem TEXT,
    created_at TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (noun, name),
    CHECK ((cron NOTNULL) + (event NOTNULL) + (webhook NOTNULL) = 1)
);

CREATE TABLE firing (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trigger_id INTEGER NOT NULL REFERENCES "trigger" ON DELETE CASCADE,
    at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    key TEXT,
    digest TEXT,
    task_id INTEGER,
    todo_id INTEGER,
    attempts INTEGER NOT NULL,
    retry_at TEXT,
    detail TEXT NOT NULL,
    request TEXT,
    UNIQUE (trigger_id, key),
    UNIQUE (trigger_id, digest),
    CHECK ((outcome = 'sending') = (retry_at NOTNULL))
);
CREATE INDEX firing_recent ON firing (trigger_id, at);
CREATE INDEX firing_outbox ON firing (retry_at) WHERE retry_at IS NOT NULL;

CREATE TABLE calendar (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    name TEXT NOT NULL COLLATE NOCASE,
    path TEXT,
    host TEXT,
    sealed TEXT,
    UNIQUE (account_id, name)
);

CREATE TABLE attachment (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX attachment_task ON attachment (task_id);

CREATE TABLE mission (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER REFERENCES task ON DELETE CASCADE,
    project_id INTEGER REFERENCES project,
    agent_id INTEGER NOT NULL REFERENCES agent,
    account_id INTEGER NOT NULL REFERENCES account,
    backend TEXT NOT NULL,
    model TEXT,
    pool TEXT,
    worker TEXT,
    permission_mode TEXT NOT NULL,
    grants TEXT NOT NULL,
    extra_skills TEXT NOT NULL,
    extra_mcp_servers TEXT NOT NULL,
    folder TEXT,
    session_id TEXT,
    refused TEXT NOT NULL,
    turn INTEGER NOT NULL,
    concluded INTEGER NOT NULL,
    closed_task INTEGER NOT NULL,
    title TEXT NOT NULL,
    parent_id INTEGER REFERENCES mission ON DELETE SET NULL,
    depth INTEGER NOT NULL,
    causes TEXT NOT NULL DEFAULT '[]',
    driven INTEGER NOT NULL,
    choices TEXT NOT NULL,
    reminders INTEGER NOT NULL,
    unattended INTEGER NOT NULL,
    launched INTEGER NOT NULL,
    spawned INTEGER NOT NULL,
    outcome TEXT,
    error TEXT,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    CHECK ((outcome IS NULL) = (ended_at IS NULL))
);
CREATE INDEX mission_task ON mission (task_id);
CREATE INDEX mission_parent ON mission (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX mission_agent ON mission (agent_id);
CREATE UNIQUE INDEX mission_one_live_per_task ON mission (task_id) WHERE ended_at IS NULL;

CREATE TABLE remark (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    speaker TEXT NOT NULL,
    author TEXT NOT NULL,
    turn INTEGER,
    at TEXT NOT NULL,
    data TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX remark_turn ON remark (mission_id, turn);

-- A form, a request or an exhibit in a conversation.
CREATE TABLE card (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    blocks INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'shown', 'answered', 'withdrawn')),
    choice TEXT,
    remark_id INTEGER REFERENCES remark ON DELETE SET NULL,
    answered_by TEXT,
    created_at TEXT NOT NULL,
    answered_at TEXT,
    title TEXT NOT NULL,
    news TEXT,
    answer TEXT,
    body TEXT NOT NULL,
    CHECK ((state = 'answered') = (choice IS NOT NULL))
);
CREATE INDEX card_mission ON card (mission_id, subject);
CREATE INDEX card_state ON card (state);
CREATE INDEX card_remark ON card (remark_id) WHERE remark_id IS NOT NULL;

CREATE TABLE exhibit (
    id INTEGER PRIMARY KEY,
    card_id INTEGER NOT NULL UNIQUE REFERENCES card ON DELETE CASCADE,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL
);

CREATE VIRTUAL TABLE remark_index USING fts5 (
    text, content = remark, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER remark_added AFTER INSERT ON remark BEGIN
    INSERT INTO remark_index (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER remark_removed AFTER DELETE ON remark BEGIN
    INSERT INTO remark_index (remark_index, rowid, text) VALUES ('delete', old.id, old.text);
END;

CREATE TABLE layout (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    view TEXT NOT NULL,
    project_id INTEGER REFERENCES project ON DELETE CASCADE,
    layout TEXT NOT NULL
);
CREATE UNIQUE INDEX layout_place ON layout (account_id, view, coalesce(project_id, 0));

CREATE TABLE savedlayout (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    view TEXT NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    islands INTEGER NOT NULL,
    saved_at TEXT NOT NULL,
    layout TEXT NOT NULL,
    UNIQUE (account_id, view, key)
);

CREATE TABLE preference (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL UNIQUE REFERENCES account ON DELETE CASCADE,
    hidden_pages TEXT NOT NULL,
    profile TEXT,
    tour TEXT,
    tour_mission_id INTEGER REFERENCES mission ON DELETE SET NULL
);

CREATE TABLE setup (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    state TEXT NOT NULL CHECK (state IN ('pending', 'done', 'skipped')),
    mission_id INTEGER REFERENCES mission ON DELETE SET NULL
);

CREATE TABLE span (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX span_run ON span (run_id);

CREATE TABLE pair (
    id INTEGER PRIMARY KEY,
    low_id INTEGER NOT NULL REFERENCES agent ON DELETE CASCADE,
    high_id INTEGER NOT NULL REFERENCES agent ON DELETE CASCADE,
    held INTEGER NOT NULL,
    UNIQUE (low_id, high_id)
);

CREATE TABLE message (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    account_id INTEGER NOT NULL REFERENCES account,
    sender TEXT NOT NULL,
    sender_id INTEGER REFERENCES agent ON DELETE SET NULL,
    sender_mission_id INTEGER REFERENCES mission ON DELETE SET NULL,
    recipient_id INTEGER REFERENCES agent ON DELETE CASCADE,
    reply_to INTEGER,
    status TEXT NOT NULL,
    mission_id INTEGER,
    pair_id INTEGER REFERENCES pair ON DELETE SET NULL,
    created_at TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX message_inbox ON message (recipient_id, status);
CREATE INDEX message_sender ON message (sender_mission_id);
CREATE INDEX message_pair ON message (pair_id, created_at);

CREATE TABLE rule (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    agent_id INTEGER REFERENCES agent ON DELETE CASCADE,
    project_id INTEGER REFERENCES project,
    role TEXT,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    author TEXT NOT NULL,
    up_to TEXT,
    for_reviews INTEGER NOT NULL DEFAULT 1,
    created_at TEXT NOT NULL
);

CREATE TABLE workflow (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    slug TEXT NOT NULL UNIQUE COLLATE NOCASE,
    project_id INTEGER REFERENCES project,
    account_id INTEGER NOT NULL REFERENCES account,
    revision INTEGER NOT NULL,
    updated_at TEXT NOT NULL,
    description TEXT NOT NULL,
    draft TEXT NOT NULL
);

CREATE TABLE version (
    id INTEGER PRIMARY KEY,
    workflow_id INTEGER NOT NULL REFERENCES workflow ON DELETE CASCADE,
    number INTEGER NOT NULL,
    published_by TEXT NOT NULL,
    published_at TEXT NOT NULL,
    definition TEXT NOT NULL,
    UNIQUE (workflow_id, number)
);

CREATE TABLE proposal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow_id INTEGER NOT NULL REFERENCES workflow ON DELETE CASCADE,
    state TEXT NOT NULL CHECK (state IN ('pending', 'accepted', 'rejected')),
    author TEXT NOT NULL,
    decided_by TEXT,
    created_at TEXT NOT NULL,
    rationale TEXT NOT NULL,
    reason TEXT,
    base TEXT NOT NULL,
    definition TEXT NOT NULL,
    CHECK ((state = 'pending') = (decided_by IS NULL))
);
CREATE INDEX proposal_workflow ON proposal (workflow_id, state);

CREATE TABLE workflowrun (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow_id INTEGER NOT NULL REFERENCES workflow ON DELETE CASCADE,
    version INTEGER NOT NULL,
    project_id INTEGER REFERENCES project,
    account_id INTEGER NOT NULL REFERENCES account,
    ceiling TEXT,
    depth INTEGER NOT NULL,
    causes TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('running', 'done', 'failed', 'cancelled')),
    untrusted INTEGER NOT NULL,
    started_by TEXT NOT NULL,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    reason TEXT,
    input TEXT NOT NULL,
    CHECK ((state = 'running') = (ended_at IS NULL))
);
CREATE INDEX workflowrun_workflow ON workflowrun (workflow_id, ended_at);

-- Its task has no foreign key: a run goes on, and says so, when the task is deleted.
CREATE TABLE visit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES workflowrun ON DELETE CASCADE,
    node_id TEXT NOT NULL,
    type TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('queued', 'active', 'done', 'failed', 'cancelled')),
    route TEXT,
    task_id INTEGER,
    mission_id INTEGER REFERENCES mission,
    attempts INTEGER NOT NULL,
    due_at TEXT,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    sources TEXT NOT NULL,
    note TEXT,
    output TEXT,
    CHECK ((state IN ('queued', 'active')) = (ended_at IS NULL))
);
CREATE INDEX visit_run ON visit (run_id);
CREATE INDEX visit_live ON visit (run_id) WHERE ended_at IS NULL;
CREATE INDEX visit_mission ON visit (mission_id) WHERE mission_id IS NOT NULL;

CREATE TABLE forwarding (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL UNIQUE,
    target TEXT NOT NULL,
    after_event INTEGER NOT NULL,
    problem TEXT,
    retry_at TEXT
);

-- One process under a keeper: an agent's turn, a set-up, a commit, a check or a move of the base.
-- The turn of a conversation has no task, and its `attempt` is the turn's number.
CREATE TABLE run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER REFERENCES task ON DELETE CASCADE,
    attempt INTEGER NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    mission_id INTEGER REFERENCES mission ON DELETE CASCADE,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    traced INTEGER NOT NULL,
    spooled INTEGER NOT NULL,
    UNIQUE (task_id, attempt, key),
    CHECK (task_id IS NOT NULL OR mission_id IS NOT NULL)
);
CREATE INDEX run_mission ON run (mission_id) WHERE mission_id IS NOT NULL;
CREATE INDEX run_untraced ON run (traced, mission_id);
CREATE INDEX run_spooled ON run (spooled, ended_at);
CREATE UNIQUE INDEX run_one_live_per_task ON run (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX run_one_live_per_mission ON run (mission_id) WHERE ended_at IS NULL;

-- One turn's use. It has no foreign keys: deleting a task gives no budget back.
CREATE TABLE spend (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL UNIQUE,
    mission_id INTEGER NOT NULL,
    task_id INTEGER,
    chain_id INTEGER,
    project_id INTEGER,
    agent_id INTEGER NOT NULL,
    backend TEXT NOT NULL,
    model TEXT,
    session_id TEXT,
    at TEXT NOT NULL,
    settled INTEGER NOT NULL,
    counts INTEGER NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    cost_usd REAL
);
CREATE INDEX spend_mission ON spend (mission_id);
CREATE INDEX spend_chain ON spend (chain_id);
CREATE INDEX spend_day ON spend (at);
CREATE INDEX spend_unsettled ON spend (settled);

-- `owner_id` is a chain's head, or for the scope `day` a project, or 0 for the tasks with none.
CREATE TABLE budget (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL CHECK (scope IN ('chain', 'day')),
    owner_id INTEGER NOT NULL,
    caps TEXT NOT NULL,
    told TEXT,
    UNIQUE (scope, owner_id)
);

CREATE TABLE worktree (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    branch TEXT NOT NULL,
    fork TEXT NOT NULL,
    state TEXT NOT NULL,
    copied TEXT NOT NULL,
    problem TEXT,
    doubt TEXT
);
CREATE INDEX worktree_state ON worktree (state);

CREATE TABLE landing (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    base_tip TEXT,
    candidate TEXT,
    passed TEXT,
    conflicts TEXT NOT NULL,
    incoming TEXT,
    rejected TEXT,
    asked INTEGER NOT NULL,
    resolutions INTEGER NOT NULL,
    torn INTEGER NOT NULL,
    published TEXT,
    link TEXT,
    hold TEXT
);
CREATE INDEX landing_published ON landing (task_id) WHERE published IS NOT NULL;
CREATE INDEX landing_held ON landing (task_id) WHERE hold IS NOT NULL
