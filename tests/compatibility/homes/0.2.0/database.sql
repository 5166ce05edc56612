PRAGMA user_version = 12;
CREATE TABLE account (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role TEXT NOT NULL,
    disabled INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    CHECK (id <> 1 OR (role = 'admin' AND NOT disabled))
);
INSERT INTO "account" VALUES (1, 'owner', 'admin', 0, '2027-01-01T08:40:34.175000+00:00');
INSERT INTO "account" VALUES (2, 'guest', 'lead', 0, '2027-01-01T08:40:36.710949+00:00');
CREATE TABLE accountrole (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    permissions TEXT NOT NULL
);
INSERT INTO "accountrole" VALUES (1, 'lead', '["kanban:read", "kanban:change", "audit:read"]');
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
INSERT INTO "token" VALUES (1, '0fe7a795d0b755d907d810e6ec4103a741b1d8076183d5185055f92f426adebf', 1, 'acme.expert', NULL, 1, NULL, 1, '2027-01-01T08:40:34.893441+00:00', NULL, '2027-01-01T08:40:35.013414+00:00');
INSERT INTO "token" VALUES (2, 'b5ea35a61bdb53d1ac3c68b1aa0e712758cb68b1959b7db88a7572463ed98cd5', 1, 'acme.coder', NULL, 2, 1, 1, '2027-01-01T08:40:34.992748+00:00', NULL, '2027-01-01T08:40:35.052313+00:00');
INSERT INTO "token" VALUES (3, '65cbfcf62cc140ce7d801750917546d6e33fe6a24498c0bd7f89ac3432e43f04', 1, 'acme.reviewer', NULL, 3, 2, 1, '2027-01-01T08:40:35.426994+00:00', NULL, '2027-01-01T08:40:36.157038+00:00');
INSERT INTO "token" VALUES (4, '679088fe8b51a619547495773b038721b2eba5f5543ddc88ce82d89830902bcf', 2, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:36.811902+00:00', NULL, NULL);
INSERT INTO "token" VALUES (5, 'd44d29dfc49d85a6380f70db008d528e4fe9860f6440c2fb6f330f8e447c493d', 1, 'acme.coder', NULL, 4, 5, 1, '2027-01-01T08:40:38.342241+00:00', NULL, '2027-01-01T08:40:38.523554+00:00');
INSERT INTO "token" VALUES (6, '0d641150fd349bfcb3fdd7da27db00078400300cc0fbf7f6615d02ed2314e475', 1, 'acme.reviewer', NULL, 5, 6, 1, '2027-01-01T08:40:38.935012+00:00', NULL, '2027-01-01T08:40:39.627664+00:00');
INSERT INTO "token" VALUES (7, 'e79529b9f52aa77de190c7eb6c125cbc48bb0b00cf808d961c01e69c55a0c734', 1, 'acme.coder', NULL, 6, 8, 1, '2027-01-01T08:40:40.101951+00:00', NULL, '2027-01-01T08:40:40.295033+00:00');
INSERT INTO "token" VALUES (8, 'bba043ca4b64f438085fc4f434346254304f732cec07039669aec4e6fc45391a', 1, 'acme.reviewer', NULL, 7, 9, 1, '2027-01-01T08:40:40.729780+00:00', NULL, NULL);
INSERT INTO "token" VALUES (9, '0fd19c2b4fda1f8c00026e5b8eb6389383136d1321c81264daf54b8886b2f683', 1, 'acme.coder', NULL, 8, 10, 1, '2027-01-01T08:40:41.042061+00:00', NULL, NULL);
INSERT INTO "token" VALUES (10, '6893b94b4e5d67c0ba6bed9b5ed6695329bc7c0d6ee7b7cbedc0d39e6ebf2d52', 1, 'agent', NULL, 10, NULL, NULL, '2027-01-01T08:40:41.217420+00:00', NULL, NULL);
INSERT INTO "token" VALUES (11, 'd267a3b9d32c0f9cb44a35af5d6aa3d3c44f4223bcd1e318494fcbf9ff54ea44', 1, NULL, 'farm', NULL, NULL, NULL, '2027-01-01T08:40:41.277549+00:00', NULL, NULL);
CREATE TABLE signin (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    url TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    used INTEGER NOT NULL
);
INSERT INTO "signin" VALUES (1, '80fe44cd283d59be8b01d1d48861d19b07bc634c3e07c72d44a80e173e608d84', 2, 'https://timon.example', '2027-01-01T08:55:36.719281+00:00', 0);
CREATE TABLE setting (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    value TEXT NOT NULL
);
INSERT INTO "setting" VALUES (1, 'retry_delay_ms', '0');
INSERT INTO "setting" VALUES (2, 'writable_paths', '"@ROOT@/stage"');
INSERT INTO "setting" VALUES (3, 'max_running', '8');
INSERT INTO "setting" VALUES (4, 'default_backend', '"acme.expert"');
INSERT INTO "setting" VALUES (5, 'host.binaries.codex', '"no-such-program"');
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
INSERT INTO "event" VALUES (1, '2027-01-01T08:40:34.413797+00:00', 'project.created', 'owner', 'owner', NULL, NULL, 'Project acme registered', 1, NULL, '{}');
INSERT INTO "event" VALUES (2, '2027-01-01T08:40:34.426051+00:00', 'setting.changed', 'owner', 'owner', NULL, NULL, 'retry_delay_ms set to 0', NULL, NULL, '{"key": "retry_delay_ms", "value": 0}');
INSERT INTO "event" VALUES (3, '2027-01-01T08:40:34.432433+00:00', 'setting.changed', 'owner', 'owner', NULL, NULL, 'writable_paths set to @ROOT@/stage', NULL, NULL, '{"key": "writable_paths", "value": "@ROOT@/stage"}');
INSERT INTO "event" VALUES (4, '2027-01-01T08:40:34.438174+00:00', 'backend.added', 'owner', 'owner', NULL, NULL, 'Backend acme.coder added', NULL, NULL, '{"backend": "acme.coder"}');
INSERT INTO "event" VALUES (5, '2027-01-01T08:40:34.450212+00:00', 'agent.created', 'owner', 'owner', NULL, NULL, 'Agent acme.coder created', 1, NULL, '{"agent": "acme.coder"}');
INSERT INTO "event" VALUES (6, '2027-01-01T08:40:34.459540+00:00', 'backend.added', 'owner', 'owner', NULL, NULL, 'Backend acme.reviewer added', NULL, NULL, '{"backend": "acme.reviewer"}');
INSERT INTO "event" VALUES (7, '2027-01-01T08:40:34.462029+00:00', 'agent.created', 'owner', 'owner', NULL, NULL, 'Agent acme.reviewer created', 1, NULL, '{"agent": "acme.reviewer"}');
INSERT INTO "event" VALUES (8, '2027-01-01T08:40:34.465413+00:00', 'setting.changed', 'owner', 'owner', NULL, NULL, 'max_running set to 8', NULL, NULL, '{"key": "max_running", "value": 8}');
INSERT INTO "event" VALUES (9, '2027-01-01T08:40:34.469650+00:00', 'backend.added', 'owner', 'owner', NULL, NULL, 'Backend acme.coder added', NULL, NULL, '{"backend": "acme.coder"}');
INSERT INTO "event" VALUES (10, '2027-01-01T08:40:34.472411+00:00', 'agent.replaced', 'owner', 'owner', NULL, NULL, 'Agent acme.coder replaced', 1, NULL, '{"agent": "acme.coder"}');
INSERT INTO "event" VALUES (11, '2027-01-01T08:40:34.477808+00:00', 'backend.added', 'owner', 'owner', NULL, NULL, 'Backend acme.reviewer added', NULL, NULL, '{"backend": "acme.reviewer"}');
INSERT INTO "event" VALUES (12, '2027-01-01T08:40:34.480004+00:00', 'agent.replaced', 'owner', 'owner', NULL, NULL, 'Agent acme.reviewer replaced', 1, NULL, '{"agent": "acme.reviewer"}');
INSERT INTO "event" VALUES (13, '2027-01-01T08:40:34.484332+00:00', 'backend.added', 'owner', 'owner', NULL, NULL, 'Backend acme.expert added', NULL, NULL, '{"backend": "acme.expert"}');
INSERT INTO "event" VALUES (14, '2027-01-01T08:40:34.486399+00:00', 'agent.created', 'owner', 'owner', NULL, NULL, 'Agent acme.expert created', 1, NULL, '{"agent": "acme.expert"}');
INSERT INTO "event" VALUES (15, '2027-01-01T08:40:34.489547+00:00', 'setting.changed', 'owner', 'owner', NULL, NULL, 'default_backend set to acme.expert', NULL, NULL, '{"key": "default_backend", "value": "acme.expert"}');
INSERT INTO "event" VALUES (16, '2027-01-01T08:40:34.495161+00:00', 'project.updated', 'owner', 'owner', NULL, NULL, 'Project acme updated: check', 1, NULL, '{}');
INSERT INTO "event" VALUES (17, '2027-01-01T08:40:34.503423+00:00', 'task.created', 'owner', 'owner', NULL, NULL, '#1 created: Landed: Grüße 🎉', 1, 1, '{"chain_id": null}');
INSERT INTO "event" VALUES (18, '2027-01-01T08:40:34.544900+00:00', 'mission.spawned', 'owner', 'owner', NULL, 1, 'Mission 1 (acme.expert) is opened', 1, NULL, '{"mission_id": 1}');
INSERT INTO "event" VALUES (19, '2027-01-01T08:40:34.544900+00:00', 'mission.told', 'owner', 'owner', NULL, 1, 'Mission 1 (acme.expert) has a message from owner', 1, NULL, '{"mission_id": 1, "remark_id": 1}');
INSERT INTO "event" VALUES (20, '2027-01-01T08:40:34.821449+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#1 started by acme.coder on acme.coder: Landed: Grüße 🎉', 1, 1, '{}');
INSERT INTO "event" VALUES (21, '2027-01-01T08:40:34.853790+00:00', 'mission.started', 'engine', NULL, NULL, 1, 'Mission 1 (acme.expert) takes turn 1 on acme.expert', 1, NULL, '{"mission_id": 1}');
INSERT INTO "event" VALUES (22, '2027-01-01T08:40:34.929394+00:00', 'worktree.created', 'engine', NULL, NULL, NULL, '#1 has a worktree on timon/1/work', 1, 1, '{}');
INSERT INTO "event" VALUES (23, '2027-01-01T08:40:35.034310+00:00', 'mission.completed', 'engine', NULL, NULL, 1, 'Mission 1 (acme.expert) has answered', 1, NULL, '{"mission_id": 1}');
INSERT INTO "event" VALUES (24, '2027-01-01T08:40:35.068307+00:00', 'task.done', 'engine', NULL, NULL, NULL, '#1 done: Working on 1', 1, 1, '{"verdict": null}');
INSERT INTO "event" VALUES (25, '2027-01-01T08:40:35.374234+00:00', 'task.created', 'engine', NULL, NULL, NULL, '#2 created: Review: Landed: Grüße 🎉', 1, 2, '{"chain_id": 1}');
INSERT INTO "event" VALUES (26, '2027-01-01T08:40:35.387470+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#2 started by acme.reviewer on acme.reviewer: Review: Landed: Grüße 🎉', 1, 2, '{}');
INSERT INTO "event" VALUES (27, '2027-01-01T08:40:35.976165+00:00', 'task.done', 'acme.reviewer (mission 3)', 'owner', 3, NULL, '#2 approves: Review: Landed: Grüße 🎉', 1, 2, '{"verdict": "approved"}');
INSERT INTO "event" VALUES (28, '2027-01-01T08:40:36.185037+00:00', 'task.created', 'engine', NULL, NULL, NULL, '#3 created: Merge: Landed: Grüße 🎉', 1, 3, '{"chain_id": 1}');
INSERT INTO "event" VALUES (29, '2027-01-01T08:40:36.195421+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#3 is at the gate: Merge: Landed: Grüße 🎉', 1, 3, '{}');
INSERT INTO "event" VALUES (30, '2027-01-01T08:40:36.377412+00:00', 'check.started', 'engine', NULL, NULL, NULL, '#3 runs the check `cd @ROOT@/stage; [ ! -e hold-check ] || { touch checking; until [ -e go ]; do sleep 0.05; done; }` on the merge of #1', 1, 3, '{}');
INSERT INTO "event" VALUES (31, '2027-01-01T08:40:36.425818+00:00', 'check.passed', 'engine', NULL, NULL, NULL, '#3 passed the check', 1, 3, '{"commit": "67df48d981b9d07ab60143c134f5ca55ce27cc9e", "tasks": [1]}');
INSERT INTO "event" VALUES (32, '2027-01-01T08:40:36.554735+00:00', 'task.landed', 'engine', NULL, NULL, NULL, '#1 landed on main as 67df48d981: Landed: Grüße 🎉', 1, 1, '{"merged_sha": "67df48d981b9d07ab60143c134f5ca55ce27cc9e", "checked": true, "verified": true}');
INSERT INTO "event" VALUES (33, '2027-01-01T08:40:36.659605+00:00', 'worktree.removed', 'engine', NULL, NULL, NULL, '#1 had its worktree and branch removed', 1, 1, '{}');
INSERT INTO "event" VALUES (34, '2027-01-01T08:40:36.703820+00:00', 'user.role_created', 'owner', 'owner', NULL, NULL, 'Role lead created: kanban:read, kanban:change, audit:read', NULL, NULL, '{"role": "lead", "permissions": ["kanban:read", "kanban:change", "audit:read"]}');
INSERT INTO "event" VALUES (35, '2027-01-01T08:40:36.710949+00:00', 'user.created', 'owner', 'owner', NULL, NULL, 'Account guest created as lead', NULL, NULL, '{"user": "guest"}');
INSERT INTO "event" VALUES (36, '2027-01-01T08:40:36.719281+00:00', 'token.offered', 'owner', 'owner', NULL, NULL, 'Sign-in link made for guest', NULL, NULL, '{}');
INSERT INTO "event" VALUES (37, '2027-01-01T08:40:36.727329+00:00', 'project.created', 'owner', 'owner', NULL, NULL, 'Project notebook registered', 2, NULL, '{}');
INSERT INTO "event" VALUES (38, '2027-01-01T08:40:36.735101+00:00', 'queue.paused', 'owner', 'owner', NULL, NULL, 'Paused notebook', 2, NULL, '{}');
INSERT INTO "event" VALUES (39, '2027-01-01T08:40:36.767346+00:00', 'screen.arranged', 'owner', 'owner', NULL, 1, 'The view chat is rearranged', NULL, NULL, '{}');
INSERT INTO "event" VALUES (40, '2027-01-01T08:40:36.787289+00:00', 'screen.saved', 'owner', 'owner', NULL, 1, 'A layout of the view chat is saved', NULL, NULL, '{}');
INSERT INTO "event" VALUES (41, '2027-01-01T08:40:36.806548+00:00', 'screen.menu', 'owner', 'owner', NULL, 1, 'The menu is changed', NULL, NULL, '{}');
INSERT INTO "event" VALUES (42, '2027-01-01T08:40:36.811902+00:00', 'token.created', 'owner', 'owner', NULL, NULL, 'Token 4 made for guest', NULL, NULL, '{"token_id": 4}');
INSERT INTO "event" VALUES (43, '2027-01-01T08:40:36.827497+00:00', 'pipeline.saved', 'owner', 'owner', NULL, NULL, 'Pipeline look saved', NULL, NULL, '{"pipeline_id": 1}');
INSERT INTO "event" VALUES (44, '2027-01-01T08:40:36.845724+00:00', 'task.created', 'owner', 'owner', NULL, NULL, '#4 created: Look', 2, 4, '{"chain_id": null}');
INSERT INTO "event" VALUES (45, '2027-01-01T08:40:36.842435+00:00', 'pipeline.started', 'owner', 'owner', NULL, NULL, 'Pipeline look started', NULL, NULL, '{"pipeline_id": 1, "run_id": 1}');
INSERT INTO "event" VALUES (46, '2027-01-01T08:40:36.863270+00:00', 'routine.created', 'owner', 'owner', NULL, NULL, 'Routine Leap day created', 1, NULL, '{"routine_id": 1}');
INSERT INTO "event" VALUES (47, '2027-01-01T08:40:36.899081+00:00', 'trigger.created', 'owner', 'owner', NULL, 1, 'Trigger lab created', NULL, NULL, '{"trigger_id": 2}');
INSERT INTO "event" VALUES (48, '2027-01-01T08:40:36.945920+00:00', 'notification', 'trigger lab', 'owner', NULL, 1, 'lab: Hi', NULL, NULL, '{"mission_id": null}');
INSERT INTO "event" VALUES (49, '2027-01-01T08:40:36.942361+00:00', 'trigger.fired', 'owner', 'owner', NULL, 1, 'Trigger lab fired: A notification.', NULL, NULL, '{"trigger_id": 2}');
INSERT INTO "event" VALUES (50, '2027-01-01T08:40:37.400255+00:00', 'calendar.added', 'owner', 'owner', NULL, 1, 'A calendar was added', NULL, NULL, '{}');
INSERT INTO "event" VALUES (51, '2027-01-01T08:40:37.406748+00:00', 'workflow.created', 'owner', 'owner', NULL, NULL, 'Workflow gate is created', NULL, NULL, '{"workflow": "gate"}');
INSERT INTO "event" VALUES (52, '2027-01-01T08:40:37.436985+00:00', 'workflow.published', 'owner', 'owner', NULL, NULL, 'Workflow gate is published as version 1', NULL, NULL, '{"workflow": "gate"}');
INSERT INTO "event" VALUES (53, '2027-01-01T08:40:37.450961+00:00', 'workflow.started', 'owner', 'owner', NULL, 1, 'Workflow gate, run 1, has started', NULL, NULL, '{"workflow": "gate", "run_id": 1}');
INSERT INTO "event" VALUES (54, '2027-01-01T08:40:37.472193+00:00', 'agent.doc_written', 'owner', 'owner', NULL, NULL, 'Agent acme.coder has a new SOUL.md', 1, NULL, '{"agent": "acme.coder"}');
INSERT INTO "event" VALUES (55, '2027-01-01T08:40:37.481954+00:00', 'agent.updated', 'owner', 'owner', NULL, NULL, 'Agent acme.coder has a new picture', 1, NULL, '{"agent": "acme.coder"}');
INSERT INTO "event" VALUES (56, '2027-01-01T08:40:37.490022+00:00', 'skill.written', 'owner', 'owner', NULL, NULL, 'Skill style written', NULL, NULL, '{"skill": "style", "allowed_tools": []}');
INSERT INTO "event" VALUES (57, '2027-01-01T08:40:37.500059+00:00', 'mcp_server.declared', 'owner', 'owner', NULL, NULL, 'MCP server docs declared: true', NULL, NULL, '{"server": "docs"}');
INSERT INTO "event" VALUES (58, '2027-01-01T08:40:37.510447+00:00', 'secret.created', 'owner', 'owner', NULL, NULL, 'Secret SAMPLE created', NULL, NULL, '{"secret": "SAMPLE"}');
INSERT INTO "event" VALUES (59, '2027-01-01T08:40:37.520837+00:00', 'secret.granted', 'owner', 'owner', NULL, NULL, 'Secret SAMPLE granted to the project notebook', NULL, NULL, '{"secret": "SAMPLE"}');
INSERT INTO "event" VALUES (60, '2027-01-01T08:40:37.525509+00:00', 'project.role_set', 'owner', 'owner', NULL, NULL, 'The docs role of acme changed', 1, NULL, '{"type": "doc"}');
INSERT INTO "event" VALUES (61, '2027-01-01T08:40:37.532310+00:00', 'setting.changed', 'owner', 'owner', NULL, NULL, 'host.binaries.codex set to no-such-program', NULL, NULL, '{"key": "host.binaries.codex", "value": "no-such-program"}');
INSERT INTO "event" VALUES (62, '2027-01-01T08:40:37.938938+00:00', 'plugin.changed', 'owner', 'owner', NULL, NULL, 'Plugin todo-outcomes switched on', NULL, NULL, '{"plugin": "todo-outcomes", "enabled": true}');
INSERT INTO "event" VALUES (63, '2027-01-01T08:40:37.948275+00:00', 'rule.added', 'owner', 'owner', NULL, NULL, 'Rule 1 added (project)', 1, NULL, '{}');
INSERT INTO "event" VALUES (64, '2027-01-01T08:40:37.954172+00:00', 'task.attached', 'owner', 'owner', NULL, NULL, '#1 has the file shot.png', 1, 1, '{}');
INSERT INTO "event" VALUES (65, '2027-01-01T08:40:37.960471+00:00', 'idea.created', 'owner', 'owner', NULL, NULL, 'Idea #1 added', 1, NULL, '{"todo_id": 1}');
INSERT INTO "event" VALUES (66, '2027-01-01T08:40:37.974617+00:00', 'series.changed', 'owner', 'owner', NULL, 1, 'Series Spring: a primary choice was set', NULL, NULL, '{"series": "Spring"}');
INSERT INTO "event" VALUES (67, '2027-01-01T08:40:37.982618+00:00', 'preset.saved', 'owner', 'owner', NULL, 1, 'A preset was saved', NULL, NULL, '{"preset_id": 1}');
INSERT INTO "event" VALUES (68, '2027-01-01T08:40:37.994937+00:00', 'budget.changed', 'owner', 'owner', NULL, NULL, 'Changed today''s budget of acme: turns 5000', 1, NULL, '{"scope": "day", "caps": {"turns": 5000}}');
INSERT INTO "event" VALUES (69, '2027-01-01T08:40:38.015219+00:00', 'backlog.imported', 'owner', 'owner', NULL, NULL, 'Imported 1 into the ideas of notebook', 2, NULL, '{"format": "checklist", "series": null, "added": 1}');
INSERT INTO "event" VALUES (70, '2027-01-01T08:40:38.025422+00:00', 'setting.changed', 'owner', 'owner', NULL, NULL, 'The notifications'' command is set', NULL, NULL, '{}');
INSERT INTO "event" VALUES (71, '2027-01-01T08:40:38.030550+00:00', 'notification', 'owner', 'owner', NULL, 1, 'Look here', 1, NULL, '{"mission_id": null}');
INSERT INTO "event" VALUES (72, '2027-01-01T08:40:38.063617+00:00', 'workflow.moved', 'engine', NULL, NULL, 1, 'Workflow gate, run 1, is at start', NULL, NULL, '{"workflow": "gate", "run_id": 1, "node_id": "start"}');
INSERT INTO "event" VALUES (73, '2027-01-01T08:40:38.063617+00:00', 'workflow.moved', 'engine', NULL, NULL, 1, 'Workflow gate, run 1, leaves start by done', NULL, NULL, '{"workflow": "gate", "run_id": 1, "node_id": "start", "route": "done"}');
INSERT INTO "event" VALUES (74, '2027-01-01T08:40:38.085924+00:00', 'workflow.moved', 'engine', NULL, NULL, 1, 'Workflow gate, run 1, is at ask', NULL, NULL, '{"workflow": "gate", "run_id": 1, "node_id": "ask"}');
INSERT INTO "event" VALUES (75, '2027-01-01T08:40:38.085924+00:00', 'workflow.asked', 'engine', NULL, NULL, 1, 'Workflow gate, run 1, asks "Go?". Run `timon workflow approve 1 ask` or `timon workflow reject 1 ask`.', NULL, NULL, '{"workflow": "gate", "run_id": 1, "node_id": "ask"}');
INSERT INTO "event" VALUES (76, '2027-01-01T08:40:38.171757+00:00', 'task.created', 'owner', 'owner', NULL, NULL, '#5 created: Merging', 1, 5, '{"chain_id": null}');
INSERT INTO "event" VALUES (77, '2027-01-01T08:40:38.220043+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#5 started by acme.coder on acme.coder: Merging', 1, 5, '{}');
INSERT INTO "event" VALUES (78, '2027-01-01T08:40:38.295354+00:00', 'worktree.created', 'engine', NULL, NULL, NULL, '#5 has a worktree on timon/5/work', 1, 5, '{}');
INSERT INTO "event" VALUES (79, '2027-01-01T08:40:38.544128+00:00', 'task.done', 'engine', NULL, NULL, NULL, '#5 done: Working on 5', 1, 5, '{"verdict": null}');
INSERT INTO "event" VALUES (80, '2027-01-01T08:40:38.884285+00:00', 'task.created', 'engine', NULL, NULL, NULL, '#6 created: Review: Merging', 1, 6, '{"chain_id": 5}');
INSERT INTO "event" VALUES (81, '2027-01-01T08:40:38.891135+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#6 started by acme.reviewer on acme.reviewer: Review: Merging', 1, 6, '{}');
INSERT INTO "event" VALUES (82, '2027-01-01T08:40:39.434590+00:00', 'task.done', 'acme.reviewer (mission 5)', 'owner', 5, NULL, '#6 approves: Review: Merging', 1, 6, '{"verdict": "approved"}');
INSERT INTO "event" VALUES (83, '2027-01-01T08:40:39.667576+00:00', 'task.created', 'engine', NULL, NULL, NULL, '#7 created: Merge: Merging', 1, 7, '{"chain_id": 5}');
INSERT INTO "event" VALUES (84, '2027-01-01T08:40:39.676882+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#7 is at the gate: Merge: Merging', 1, 7, '{}');
INSERT INTO "event" VALUES (85, '2027-01-01T08:40:39.823636+00:00', 'check.started', 'engine', NULL, NULL, NULL, '#7 runs the check `cd @ROOT@/stage; [ ! -e hold-check ] || { touch checking; until [ -e go ]; do sleep 0.05; done; }` on the merge of #5', 1, 7, '{}');
INSERT INTO "event" VALUES (86, '2027-01-01T08:40:39.929589+00:00', 'task.created', 'owner', 'owner', NULL, NULL, '#8 created: In review', 1, 8, '{"chain_id": null}');
INSERT INTO "event" VALUES (87, '2027-01-01T08:40:39.982762+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#8 started by acme.coder on acme.coder: In review', 1, 8, '{}');
INSERT INTO "event" VALUES (88, '2027-01-01T08:40:40.057012+00:00', 'worktree.created', 'engine', NULL, NULL, NULL, '#8 has a worktree on timon/8/work', 1, 8, '{}');
INSERT INTO "event" VALUES (89, '2027-01-01T08:40:40.315586+00:00', 'task.done', 'engine', NULL, NULL, NULL, '#8 done: Working on 8', 1, 8, '{"verdict": null}');
INSERT INTO "event" VALUES (90, '2027-01-01T08:40:40.674540+00:00', 'task.created', 'engine', NULL, NULL, NULL, '#9 created: Review: In review', 1, 9, '{"chain_id": 8}');
INSERT INTO "event" VALUES (91, '2027-01-01T08:40:40.684796+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#9 started by acme.reviewer on acme.reviewer: Review: In review', 1, 9, '{}');
INSERT INTO "event" VALUES (92, '2027-01-01T08:40:40.849046+00:00', 'task.created', 'owner', 'owner', NULL, NULL, '#10 created: Coded', 1, 10, '{"chain_id": null}');
INSERT INTO "event" VALUES (93, '2027-01-01T08:40:40.854283+00:00', 'task.created', 'owner', 'owner', NULL, NULL, '#11 created: Waiting', 1, 11, '{"chain_id": null}');
INSERT INTO "event" VALUES (94, '2027-01-01T08:40:40.913041+00:00', 'task.started', 'engine', NULL, NULL, NULL, '#10 started by acme.coder on acme.coder: Coded', 1, 10, '{}');
INSERT INTO "event" VALUES (95, '2027-01-01T08:40:40.993336+00:00', 'worktree.created', 'engine', NULL, NULL, NULL, '#10 has a worktree on timon/10/work', 1, 10, '{}');
INSERT INTO "event" VALUES (96, '2027-01-01T08:40:41.188149+00:00', 'task.created', 'owner', 'owner', NULL, NULL, '#12 created: Dark mode', 1, 12, '{"chain_id": null}');
INSERT INTO "event" VALUES (97, '2027-01-01T08:40:41.185920+00:00', 'idea.promoted', 'owner', 'owner', NULL, NULL, 'Idea #1 promoted to task #12', 1, NULL, '{"todo_id": 1}');
INSERT INTO "event" VALUES (98, '2027-01-01T08:40:41.199424+00:00', 'mission.spawned', 'owner', 'owner', NULL, 1, 'Mission 9 (main) is opened', NULL, NULL, '{"mission_id": 9}');
INSERT INTO "event" VALUES (99, '2027-01-01T08:40:41.199424+00:00', 'mission.told', 'owner', 'owner', NULL, 1, 'Mission 9 (main) has a message from Timon', NULL, NULL, '{"mission_id": 9, "remark_id": 13}');
INSERT INTO "event" VALUES (100, '2027-01-01T08:40:41.199424+00:00', 'screen.setup', 'owner', 'owner', NULL, NULL, 'The main agent''s setup is pending', NULL, NULL, '{}');
INSERT INTO "event" VALUES (101, '2027-01-01T08:40:41.209051+00:00', 'mission.spawned', 'owner', 'owner', NULL, 1, 'Mission 10 (main) is opened', NULL, NULL, '{"mission_id": 10}');
INSERT INTO "event" VALUES (102, '2027-01-01T08:40:41.209051+00:00', 'mission.told', 'owner', 'owner', NULL, 1, 'Mission 10 (main) has a message from owner', NULL, NULL, '{"mission_id": 10, "remark_id": 14}');
INSERT INTO "event" VALUES (103, '2027-01-01T08:40:41.221397+00:00', 'mission.noted', 'agent (mission 10)', 'owner', 10, 1, 'Mission 10 (main) has a notice', NULL, NULL, '{"mission_id": 10, "remark_id": 15}');
INSERT INTO "event" VALUES (104, '2027-01-01T08:40:41.221397+00:00', 'card.shown', 'agent (mission 10)', 'owner', 10, 1, 'Mission 10 (main) shows something', NULL, NULL, '{"mission_id": 10, "card_id": 1}');
INSERT INTO "event" VALUES (105, '2027-01-01T08:40:41.242148+00:00', 'mission.noted', 'agent (mission 10)', 'owner', 10, 1, 'Mission 10 (main) has a notice', NULL, NULL, '{"mission_id": 10, "remark_id": 16}');
INSERT INTO "event" VALUES (106, '2027-01-01T08:40:41.242148+00:00', 'card.opened', 'agent (mission 10)', 'owner', 10, 1, 'Mission 10 (main) waits for an answer: `timon inbox 2`', NULL, NULL, '{"mission_id": 10, "card_id": 2}');
INSERT INTO "event" VALUES (107, '2027-01-01T08:40:41.251258+00:00', 'workflow.proposed', 'agent (mission 10)', 'owner', 10, NULL, 'Workflow gate has a proposal: "Shorter". See `timon workflow proposal get 1`.', NULL, NULL, '{"workflow": "gate", "proposal_id": 1}');
INSERT INTO "event" VALUES (108, '2027-01-01T08:40:41.264207+00:00', 'mission.spawned', 'agent (mission 10)', 'owner', 10, 1, 'Mission 11 (acme.expert) is opened', 1, NULL, '{"mission_id": 11}');
INSERT INTO "event" VALUES (109, '2027-01-01T08:40:41.264207+00:00', 'mission.told', 'agent (mission 10)', 'owner', 10, 1, 'Mission 11 (acme.expert) has a message from main', 1, NULL, '{"mission_id": 11, "remark_id": 17}');
INSERT INTO "event" VALUES (110, '2027-01-01T08:40:41.264207+00:00', 'message.sent', 'agent (mission 10)', 'owner', 10, NULL, 'Message 1 is delivered', NULL, NULL, '{}');
INSERT INTO "event" VALUES (111, '2027-01-01T08:40:41.277549+00:00', 'token.created', 'owner', 'owner', NULL, NULL, 'Token 11 made for the pool farm', NULL, NULL, '{"token_id": 11}');
INSERT INTO "event" VALUES (112, '2027-01-01T08:40:41.286944+00:00', 'worker.joined', 'engine', NULL, NULL, NULL, 'Worker w of the pool farm joined', NULL, NULL, '{"pool": "farm"}');
INSERT INTO "event" VALUES (113, '2027-01-01T08:40:41.291253+00:00', 'secret.revealed', 'owner', 'owner', NULL, NULL, 'Secret SAMPLE revealed', NULL, NULL, '{"secret": "SAMPLE"}');
CREATE TABLE receipt (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    key TEXT NOT NULL,
    request TEXT NOT NULL,
    result TEXT NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (account_id, key)
);
INSERT INTO "receipt" VALUES (1, 1, 'once', '3576ad5aea3ccac621408ddfc8f30f130d1023fdb9ceeffbf003e97b1d0da027', '{"id": 1, "title": "Dark mode", "description": "", "project": "acme", "author": "owner", "urgency": null, "progress": "todo", "done": false, "state": "open", "links": [], "reference": null, "promoted_task_id": null, "task_ids": [], "landed": 0, "linked": 0, "resolution": null, "public_note": null, "duplicate_of": null, "created_at": "2027-01-01T08:40:37.960471+00:00", "updated_at": "2027-01-01T08:40:37.960471+00:00"}', '2027-01-01T08:40:37.960471+00:00');
CREATE TABLE plugin (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    enabled INTEGER NOT NULL
);
INSERT INTO "plugin" VALUES (1, 'todo-outcomes', 1);
CREATE TABLE workspace (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE
);
INSERT INTO "workspace" VALUES (1, 'Default', 'default');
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
    created_at TEXT NOT NULL, keep_globs TEXT NOT NULL DEFAULT '[]', protect_globs TEXT NOT NULL DEFAULT '[]', approval TEXT NOT NULL DEFAULT 'risky'
    CHECK (approval IN ('none', 'risky', 'all')), merge_style TEXT NOT NULL DEFAULT 'merge'
    CHECK (merge_style IN ('merge', 'squash', 'rebase')), allow_host TEXT NOT NULL DEFAULT '[]', preview TEXT, forge TEXT, forge_url TEXT, forge_repo TEXT, forge_secret TEXT, issue_label TEXT, issue_account_id INTEGER REFERENCES account, setup_inputs TEXT NOT NULL DEFAULT '[]',
    CHECK ((git_dir IS NULL) = (base IS NULL))
);
INSERT INTO "project" VALUES (1, 'acme', 1, '@ROOT@/repo', '@ROOT@/repo/.git', '', 'main', NULL, 0, 'auto', NULL, 'cd @ROOT@/stage; [ ! -e hold-check ] || { touch checking; until [ -e go ]; do sleep 0.05; done; }', NULL, '[]', '[]', '[]', NULL, NULL, '2027-01-01T08:40:34.413797+00:00', '[]', '[]', 'risky', 'merge', '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]');
INSERT INTO "project" VALUES (2, 'notebook', 1, NULL, NULL, '', NULL, NULL, 0, 'auto', NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, '2027-01-01T08:40:36.727329+00:00', '[]', '[]', 'risky', 'merge', '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]');
CREATE TABLE member (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    UNIQUE (project_id, account_id)
);
INSERT INTO "member" VALUES (1, 2, 2);
CREATE TABLE pause (
    id INTEGER PRIMARY KEY,
    project_id INTEGER REFERENCES project,
    series TEXT COLLATE NOCASE
);
INSERT INTO "pause" VALUES (1, 2, NULL);
CREATE TABLE backend (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    command TEXT NOT NULL,
    closes_on_exit INTEGER NOT NULL,
    models TEXT NOT NULL,
    plugin TEXT
, acp INTEGER NOT NULL DEFAULT 0);
INSERT INTO "backend" VALUES (1, 'acme.coder', 'sh @ROOT@/stage/acme.coder.sh', 1, '[]', NULL, 0);
INSERT INTO "backend" VALUES (2, 'acme.reviewer', 'sh @ROOT@/stage/acme.reviewer.sh', 1, '[]', NULL, 0);
INSERT INTO "backend" VALUES (3, 'acme.expert', 'sh @ROOT@/stage/acme.expert.sh', 1, '[]', NULL, 0);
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
INSERT INTO "probe" VALUES (1, 'codex', '2027-01-01T08:40:37.933017+00:00', NULL, NULL, NULL, NULL, 0, '[]', 0, NULL, '[]', NULL);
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
INSERT INTO "worker" VALUES (1, 'farm', 'w', 1, '[]', '2027-01-01T08:40:41.286944+00:00');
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
INSERT INTO "agent" VALUES (1, 'main', NULL, 'orchestrator', NULL, NULL, NULL, 'acceptEdits', '', '[]', '[]', '[]', '[]', NULL, NULL, 'agent', NULL, 1, 0, '2027-01-01T08:40:34.176000+00:00');
INSERT INTO "agent" VALUES (2, 'acme.coder', 1, 'coder', 'acme.coder', NULL, NULL, 'acceptEdits', '', '[]', '[]', '[]', '[]', NULL, NULL, 'agent', NULL, 0, 0, '2027-01-01T08:40:34.450212+00:00');
INSERT INTO "agent" VALUES (3, 'acme.reviewer', 1, 'reviewer', 'acme.reviewer', NULL, NULL, 'acceptEdits', '', '[]', '[]', '[]', '[]', NULL, NULL, 'agent', NULL, 0, 0, '2027-01-01T08:40:34.462029+00:00');
INSERT INTO "agent" VALUES (4, 'acme.expert', 1, NULL, 'acme.expert', NULL, NULL, 'acceptEdits', '', '[]', '[]', '[]', '[]', NULL, NULL, 'agent', NULL, 0, 0, '2027-01-01T08:40:34.486399+00:00');
CREATE TABLE doc (
    id INTEGER PRIMARY KEY,
    agent_id INTEGER NOT NULL REFERENCES agent,
    name TEXT NOT NULL COLLATE NOCASE,
    updated_at TEXT NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (agent_id, name)
);
INSERT INTO "doc" VALUES (1, 2, 'SOUL.md', '2027-01-01T08:40:37.472193+00:00', 'Be brief.');
CREATE TABLE avatar (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id INTEGER NOT NULL UNIQUE REFERENCES agent,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL
);
INSERT INTO "avatar" VALUES (1, 2, 'image/png', X'89504E470D0A1A0A0000000D49484452000000010000000108000000003A7E9B550000000A49444154789C636800000082008177CD72B60000000049454E44AE426082');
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
INSERT INTO "server" VALUES (1, 'docs', NULL, 'true', '[]', '{"KEY": "gAAAAABrN2aFS8sX_U3NTpFNk6BIZCAdRjzpKS72nKEU5M01XIT8OBZpQ-Lp1ffEcMYeDYCBvRTc9FM2t3on07ikxMZ4CSHYtg=="}', NULL, '2027-01-01T08:40:37.500059+00:00');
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
INSERT INTO "secret" VALUES (1, 'SAMPLE', 'inject', '[]', NULL, NULL, NULL, 0, 'Created by owner; the value is its own.', '2027-01-01T08:40:37.510447+00:00', 'gAAAAABrN2aFqOEnmvJvI-y1FNboVer5RUyFTvCol2pmTa8ZOA1jCE2ax41Ve2ZNEhxhwyF3J81vO7MFWLb8l8K_7zi-hRnwRw==');
CREATE TABLE holder (
    id INTEGER PRIMARY KEY,
    secret_id INTEGER NOT NULL REFERENCES secret ON DELETE CASCADE,
    project_id INTEGER REFERENCES project ON DELETE CASCADE,
    agent_id INTEGER REFERENCES agent ON DELETE CASCADE,
    UNIQUE (secret_id, project_id),
    UNIQUE (secret_id, agent_id),
    CHECK ((project_id IS NULL) <> (agent_id IS NULL))
);
INSERT INTO "holder" VALUES (1, 1, 2, NULL);
CREATE TABLE pin (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project,
    type TEXT NOT NULL,
    agent_id INTEGER REFERENCES agent,
    backend TEXT,
    model TEXT,
    UNIQUE (project_id, type)
);
INSERT INTO "pin" VALUES (1, 1, 'doc', 4, NULL, NULL);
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
INSERT INTO "choice" VALUES (1, 'Spring', 'primary', '', 'coder', 'acme.coder', NULL);
CREATE TABLE preset (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    models TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (account_id, key)
);
INSERT INTO "preset" VALUES (1, 1, 'Strong', 'strong', '[{"role": "coder", "backend": "claude", "model": "opus"}]', '2027-01-01T08:40:37.982618+00:00');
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
INSERT INTO "idea" VALUES (1, 'Dark mode', 1, 1, 'owner', NULL, 'todo', '[]', NULL, 12, NULL, NULL, NULL, '2027-01-01T08:40:37.960471+00:00', '2027-01-01T08:40:41.185920+00:00', '');
INSERT INTO "idea" VALUES (2, 'Tea', 2, 1, 'owner', NULL, 'todo', '[]', NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:38.015219+00:00', '2027-01-01T08:40:38.015219+00:00', '');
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
    ) STORED, approval TEXT, taken_by TEXT, by_hand INTEGER NOT NULL DEFAULT 0, undecided INTEGER NOT NULL DEFAULT 0, attempt_of INTEGER REFERENCES task, planning TEXT, blocked_cures TEXT,
    CHECK ((status = 'BLOCKED') = (blocked_reason IS NOT NULL)),
    CHECK (merged_sha IS NULL OR status NOT IN ('PENDING', 'IN_PROGRESS', 'BLOCKED')),
    CHECK (type <> 'merge' OR status <> 'DONE' OR merged_sha IS NOT NULL)
);
INSERT INTO "task" VALUES (1, 'Landed: Grüße 🎉', 'code', 'DONE', 3, 1, 'full', NULL, NULL, 2, 'holds the coder role', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 1, 0, 1, 0, 3, 0, 0, 0, 1, 1, 0, 0, NULL, NULL, '67df48d981b9d07ab60143c134f5ca55ce27cc9e', NULL, NULL, '2027-01-01T08:40:34.503423+00:00', '2027-01-01T08:40:36.554735+00:00', NULL, NULL, NULL, 'Working on 1', 'Two
lines, ''quoted''.', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (2, 'Review: Landed: Grüße 🎉', 'review', 'DONE', 3, 1, NULL, 1, NULL, 3, 'holds the reviewer role', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 0, 0, 1, 0, 1, 0, 0, 0, 1, 1, 0, 0, '7c661b264049ca79f4646d9d01ef93006fed3b7c', 'approved', NULL, NULL, NULL, '2027-01-01T08:40:35.374234+00:00', '2027-01-01T08:40:35.976165+00:00', NULL, NULL, NULL, NULL, 'Review commit 7c661b264049ca79f4646d9d01ef93006fed3b7c, the work of task #1. Its author left changes uncommitted, and Timon committed them as they were: look out for stray files.', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (3, 'Merge: Landed: Grüße 🎉', 'merge', 'DONE', 3, 1, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 0, 0, 1, 0, 2, 0, 0, 0, 2, 1, 0, 0, '7c661b264049ca79f4646d9d01ef93006fed3b7c', NULL, '67df48d981b9d07ab60143c134f5ca55ce27cc9e', NULL, NULL, '2027-01-01T08:40:36.185037+00:00', '2027-01-01T08:40:36.554735+00:00', NULL, NULL, NULL, NULL, 'Land the work of task #1 on the base branch.', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (4, 'Look', 'research', 'PENDING', 3, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 0, 0, 0, 0, NULL, 0, 0, 0, 0, 1, 0, 0, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:36.845724+00:00', '2027-01-01T08:40:36.845724+00:00', NULL, NULL, NULL, NULL, '', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (5, 'Merging', 'code', 'DONE', 3, 1, 'full', NULL, NULL, 2, 'holds the coder role', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 1, 0, 0, 0, NULL, 0, 0, 0, 1, 1, 0, 0, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:38.171757+00:00', '2027-01-01T08:40:38.544128+00:00', NULL, NULL, NULL, 'Working on 5', '', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (6, 'Review: Merging', 'review', 'DONE', 3, 1, NULL, 5, NULL, 3, 'holds the reviewer role', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 0, 0, 1, 0, 4, 0, 0, 0, 1, 1, 0, 0, '750eb4b8eb150ba2f6c4e05bb35e38af5ac6ec34', 'approved', NULL, NULL, NULL, '2027-01-01T08:40:38.884285+00:00', '2027-01-01T08:40:39.434590+00:00', NULL, NULL, NULL, NULL, 'Review commit 750eb4b8eb150ba2f6c4e05bb35e38af5ac6ec34, the work of task #5. Its author left changes uncommitted, and Timon committed them as they were: look out for stray files.', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (7, 'Merge: Merging', 'merge', 'IN_PROGRESS', 3, 1, NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 0, 0, 0, 0, NULL, 0, 0, 0, 1, 1, 0, 0, '750eb4b8eb150ba2f6c4e05bb35e38af5ac6ec34', NULL, NULL, NULL, NULL, '2027-01-01T08:40:39.667576+00:00', '2027-01-01T08:40:39.676882+00:00', NULL, NULL, NULL, NULL, 'Land the work of task #5 on the base branch.', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (8, 'In review', 'code', 'DONE', 3, 1, 'full', NULL, NULL, 2, 'holds the coder role', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 1, 0, 0, 0, NULL, 0, 0, 0, 1, 1, 0, 0, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:39.929589+00:00', '2027-01-01T08:40:40.315586+00:00', NULL, NULL, NULL, 'Working on 8', '', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (9, 'Review: In review', 'review', 'IN_PROGRESS', 3, 1, NULL, 8, NULL, 3, 'holds the reviewer role', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 0, 0, 0, 0, NULL, 0, 0, 0, 1, 1, 0, 0, '69f686357a43b05324a9cfc23e6398a5fc95f1f1', NULL, NULL, NULL, NULL, '2027-01-01T08:40:40.674540+00:00', '2027-01-01T08:40:40.684796+00:00', NULL, NULL, NULL, NULL, 'Review commit 69f686357a43b05324a9cfc23e6398a5fc95f1f1, the work of task #8. Its author left changes uncommitted, and Timon committed them as they were: look out for stray files.', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (10, 'Coded', 'code', 'IN_PROGRESS', 3, 1, 'full', NULL, NULL, 2, 'holds the coder role', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 1, 0, 0, 0, NULL, 0, 0, 0, 1, 1, 0, 0, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:40.849046+00:00', '2027-01-01T08:40:40.913041+00:00', NULL, NULL, NULL, NULL, '', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (11, 'Waiting', 'code', 'PENDING', 3, 1, 'full', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', 'Spring', NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 1, 0, 0, 0, NULL, 0, 0, 0, 0, 1, 0, 0, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:40.854283+00:00', '2027-01-01T08:40:40.854283+00:00', NULL, NULL, NULL, NULL, '', NULL, NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO "task" VALUES (12, 'Dark mode', 'code', 'PENDING', 3, 1, 'full', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', NULL, NULL, 1, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, '[]', 1, 0, 0, 0, NULL, 0, 0, 0, 0, 1, 0, 0, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:41.188149+00:00', '2027-01-01T08:40:41.188149+00:00', NULL, NULL, NULL, NULL, '', NULL, NULL, 0, 0, NULL, NULL, NULL);
CREATE TABLE dependency (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    needs_id INTEGER NOT NULL REFERENCES task,
    UNIQUE (task_id, needs_id),
    CHECK (task_id <> needs_id)
);
INSERT INTO "dependency" VALUES (1, 11, 10);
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
INSERT INTO "origin" VALUES (1, 2, 'checklist', '', 'tea', 'Tea', NULL, 2);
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
INSERT INTO "pipeline" VALUES (1, 'look', NULL, 1, NULL, '2027-01-01T08:40:36.827497+00:00', '', '{"steps": [{"id": "a", "title": "Look", "description": "", "depends_on": [], "type": "research", "agent": null, "project": null, "priority": 3, "pipeline": null, "backend": null, "model": null}]}');
CREATE TABLE pipelinerun (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pipeline_id INTEGER NOT NULL REFERENCES pipeline ON DELETE CASCADE,
    created_at TEXT NOT NULL,
    input TEXT NOT NULL
);
INSERT INTO "pipelinerun" VALUES (1, 1, '2027-01-01T08:40:36.842435+00:00', '{}');
CREATE TABLE steptask (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES pipelinerun ON DELETE CASCADE,
    step TEXT NOT NULL,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task,
    UNIQUE (run_id, step)
);
INSERT INTO "steptask" VALUES (1, 1, 'a', 4);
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
INSERT INTO "trigger" VALUES (1, 'routine', 'Leap day', 0, 1, 1, NULL, 0, '[]', '0 9 29 2 *', 'Europe/Paris', NULL, NULL, NULL, 0, '[]', 60, 'task', 4, 'code', NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-01T08:40:36.863270+00:00', '', 'Tidy');
INSERT INTO "trigger" VALUES (2, 'trigger', 'lab', 1, NULL, 1, NULL, 0, '[]', NULL, NULL, NULL, 'gitlab', NULL, 46, '[]', 60, 'notification', NULL, NULL, NULL, NULL, NULL, 'gAAAAABrN2aEp3SuRHpVEY2S5lMW0q1bfkG-zar4SMHwKHuaXKDCKII8_tu9KoXssiBC_1kNegOfcC4MYr9ZXJjxcn-2CZMvBQPqMw8KqvJAJ8UJKJgpbkI=', NULL, NULL, '2027-01-01T08:40:36.899081+00:00', 'lab', '{{payload.title}}');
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
INSERT INTO "firing" VALUES (1, 2, '2027-01-01T08:40:36.942361+00:00', 'fired', NULL, 'ac91590afc42ad4092ee87c24e1d3a02a9ea66b27eae898eec01de8b5047b26a', NULL, NULL, 0, NULL, 'A notification.', NULL);
CREATE TABLE calendar (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    name TEXT NOT NULL COLLATE NOCASE,
    path TEXT,
    host TEXT,
    sealed TEXT,
    UNIQUE (account_id, name)
);
INSERT INTO "calendar" VALUES (1, 1, 'work', '@ROOT@/stage/work.ics', NULL, NULL);
CREATE TABLE attachment (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    content BLOB NOT NULL
);
INSERT INTO "attachment" VALUES (1, 1, 'shot.png', 'image/png', 67, X'89504E470D0A1A0A0000000D49484452000000010000000108000000003A7E9B550000000A49444154789C636800000082008177CD72B60000000049454E44AE426082');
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
    ended_at TEXT, capped INTEGER NOT NULL DEFAULT 0,
    CHECK ((outcome IS NULL) = (ended_at IS NULL))
);
INSERT INTO "mission" VALUES (1, NULL, 1, 4, 1, 'acme.expert', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/repo', NULL, '[]', 1, 1, 0, 'Will it do?', NULL, 0, '[]', 1, '[["acme.expert", null]]', 0, 1, 0, 0, 'completed', NULL, '2027-01-01T08:40:34.544900+00:00', '2027-01-01T08:40:35.034310+00:00', 0);
INSERT INTO "mission" VALUES (2, 1, 1, 2, 1, 'acme.coder', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/home/worktrees/acme/1', NULL, '[]', 1, 1, 1, 'Landed: Grüße 🎉', NULL, 0, '[]', 0, '[]', 0, 1, 0, 0, 'completed', NULL, '2027-01-01T08:40:34.821449+00:00', '2027-01-01T08:40:35.068307+00:00', 0);
INSERT INTO "mission" VALUES (3, 2, 1, 3, 1, 'acme.reviewer', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/home/worktrees/acme/1', NULL, '[]', 1, 1, 1, 'Review: Landed: Grüße 🎉', NULL, 0, '[]', 0, '[]', 0, 1, 0, 0, 'completed', NULL, '2027-01-01T08:40:35.387470+00:00', '2027-01-01T08:40:36.175725+00:00', 0);
INSERT INTO "mission" VALUES (4, 5, 1, 2, 1, 'acme.coder', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/home/worktrees/acme/5', NULL, '[]', 1, 1, 1, 'Merging', NULL, 0, '[]', 0, '[]', 0, 1, 0, 0, 'completed', NULL, '2027-01-01T08:40:38.220043+00:00', '2027-01-01T08:40:38.544128+00:00', 0);
INSERT INTO "mission" VALUES (5, 6, 1, 3, 1, 'acme.reviewer', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/home/worktrees/acme/5', NULL, '[]', 1, 1, 1, 'Review: Merging', NULL, 0, '[]', 0, '[]', 0, 1, 0, 0, 'completed', NULL, '2027-01-01T08:40:38.891135+00:00', '2027-01-01T08:40:39.651435+00:00', 0);
INSERT INTO "mission" VALUES (6, 8, 1, 2, 1, 'acme.coder', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/home/worktrees/acme/8', NULL, '[]', 1, 1, 1, 'In review', NULL, 0, '[]', 0, '[]', 0, 1, 0, 0, 'completed', NULL, '2027-01-01T08:40:39.982762+00:00', '2027-01-01T08:40:40.315586+00:00', 0);
INSERT INTO "mission" VALUES (7, 9, 1, 3, 1, 'acme.reviewer', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/home/worktrees/acme/8', NULL, '[]', 1, 0, 0, 'Review: In review', NULL, 0, '[]', 0, '[]', 0, 1, 0, 0, NULL, NULL, '2027-01-01T08:40:40.684796+00:00', NULL, 0);
INSERT INTO "mission" VALUES (8, 10, 1, 2, 1, 'acme.coder', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', '@ROOT@/home/worktrees/acme/10', NULL, '[]', 1, 0, 0, 'Coded', NULL, 0, '[]', 0, '[]', 0, 1, 0, 0, NULL, NULL, '2027-01-01T08:40:40.913041+00:00', NULL, 0);
INSERT INTO "mission" VALUES (9, NULL, NULL, 1, 1, 'acme.expert', NULL, NULL, NULL, 'acceptEdits', '[]', '["timon-setup"]', '[]', NULL, NULL, '[]', 0, 0, 0, 'Setup', NULL, 0, '[]', 1, '[["acme.expert", null]]', 0, 0, 0, 0, NULL, NULL, '2027-01-01T08:40:41.199424+00:00', NULL, 0);
INSERT INTO "mission" VALUES (10, NULL, NULL, 1, 1, 'acme.expert', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', NULL, NULL, '[]', 0, 0, 0, 'Hello', NULL, 0, '[]', 1, '[["acme.expert", null]]', 0, 0, 0, 1, NULL, NULL, '2027-01-01T08:40:41.209051+00:00', NULL, 0);
INSERT INTO "mission" VALUES (11, NULL, 1, 4, 1, 'acme.expert', NULL, NULL, NULL, 'acceptEdits', '[]', '[]', '[]', NULL, NULL, '[]', 0, 0, 0, 'Will it still do?', 10, 1, '[]', 0, '[["acme.expert", null]]', 0, 0, 0, 0, NULL, NULL, '2027-01-01T08:40:41.264207+00:00', NULL, 0);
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
INSERT INTO "remark" VALUES (1, 1, 'person', 'owner', 1, '2027-01-01T08:40:34.544900+00:00', '{}', 'Will it do?');
INSERT INTO "remark" VALUES (2, 2, 'timon', 'Timon', 0, '2027-01-01T08:40:34.821449+00:00', '{"kind": "brief"}', 'Task #1: Landed: Grüße 🎉

Two
lines, ''quoted''.');
INSERT INTO "remark" VALUES (3, 1, 'agent', 'acme.expert', 1, '2027-01-01T08:40:35.034310+00:00', '{}', 'It will do');
INSERT INTO "remark" VALUES (4, 2, 'agent', 'acme.coder', 1, '2027-01-01T08:40:35.068307+00:00', '{}', 'Working on 1');
INSERT INTO "remark" VALUES (5, 3, 'timon', 'Timon', 0, '2027-01-01T08:40:35.387470+00:00', '{"kind": "brief"}', 'Task #2: Review: Landed: Grüße 🎉

Review commit 7c661b264049ca79f4646d9d01ef93006fed3b7c, the work of task #1. Its author left changes uncommitted, and Timon committed them as they were: look out for stray files.');
INSERT INTO "remark" VALUES (6, 4, 'timon', 'Timon', 0, '2027-01-01T08:40:38.220043+00:00', '{"kind": "brief"}', 'Task #5: Merging');
INSERT INTO "remark" VALUES (7, 4, 'agent', 'acme.coder', 1, '2027-01-01T08:40:38.544128+00:00', '{}', 'Working on 5');
INSERT INTO "remark" VALUES (8, 5, 'timon', 'Timon', 0, '2027-01-01T08:40:38.891135+00:00', '{"kind": "brief"}', 'Task #6: Review: Merging

Review commit 750eb4b8eb150ba2f6c4e05bb35e38af5ac6ec34, the work of task #5. Its author left changes uncommitted, and Timon committed them as they were: look out for stray files.');
INSERT INTO "remark" VALUES (9, 6, 'timon', 'Timon', 0, '2027-01-01T08:40:39.982762+00:00', '{"kind": "brief"}', 'Task #8: In review');
INSERT INTO "remark" VALUES (10, 6, 'agent', 'acme.coder', 1, '2027-01-01T08:40:40.315586+00:00', '{}', 'Working on 8');
INSERT INTO "remark" VALUES (11, 7, 'timon', 'Timon', 0, '2027-01-01T08:40:40.684796+00:00', '{"kind": "brief"}', 'Task #9: Review: In review

Review commit 69f686357a43b05324a9cfc23e6398a5fc95f1f1, the work of task #8. Its author left changes uncommitted, and Timon committed them as they were: look out for stray files.');
INSERT INTO "remark" VALUES (12, 8, 'timon', 'Timon', 0, '2027-01-01T08:40:40.913041+00:00', '{"kind": "brief"}', 'Task #10: Coded');
INSERT INTO "remark" VALUES (13, 9, 'timon', 'Timon', NULL, '2027-01-01T08:40:41.199424+00:00', '{}', 'The user is here to set you up.');
INSERT INTO "remark" VALUES (14, 10, 'person', 'owner', NULL, '2027-01-01T08:40:41.209051+00:00', '{}', 'Hello');
INSERT INTO "remark" VALUES (15, 10, 'notice', 'Timon', 0, '2027-01-01T08:40:41.221397+00:00', '{"kind": "card", "card_id": 1}', 'A table');
INSERT INTO "remark" VALUES (16, 10, 'notice', 'Timon', 0, '2027-01-01T08:40:41.242148+00:00', '{"kind": "card", "card_id": 2}', 'Go on?');
INSERT INTO "remark" VALUES (17, 11, 'peer', 'main', NULL, '2027-01-01T08:40:41.264207+00:00', '{"kind": "request", "message_id": 1}', 'Request 1. Answer it with agent_reply.

Will it still do?');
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
INSERT INTO "card" VALUES (1, 10, 'document', '', 0, 'shown', NULL, NULL, NULL, '2027-01-01T08:40:41.221397+00:00', NULL, 'A table', NULL, NULL, '{}');
INSERT INTO "card" VALUES (2, 10, 'question', 'b816d9febb691df50d2f65fe3f51a0ec3b07cf4a004a827b736a34cdc9c614fc', 1, 'open', NULL, NULL, NULL, '2027-01-01T08:40:41.242148+00:00', NULL, 'Go on?', NULL, NULL, '{"questions": [{"question": "Go on?", "tab": "", "choices": []}]}');
CREATE TABLE exhibit (
    id INTEGER PRIMARY KEY,
    card_id INTEGER NOT NULL UNIQUE REFERENCES card ON DELETE CASCADE,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL
);
INSERT INTO "exhibit" VALUES (1, 1, 'card-1.html', 'text/html', X'3C7461626C653E3C2F7461626C653E');
CREATE TABLE layout (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    view TEXT NOT NULL,
    project_id INTEGER REFERENCES project ON DELETE CASCADE,
    layout TEXT NOT NULL
);
INSERT INTO "layout" VALUES (1, 1, 'chat', NULL, '{"view": "chat", "zones": {"work": ["tasks", "todo"], "missions": ["missions"]}, "columns": [{"name": "aside", "width": 370, "tabs": [{"zone": "work"}], "shown": "work"}, {"name": "missions", "width": 280, "tabs": [{"zone": "missions"}], "shown": "missions"}]}');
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
INSERT INTO "savedlayout" VALUES (1, 1, 'chat', 'Mine', 'mine', 0, '2027-01-01T08:40:36.787289+00:00', '{"view": "chat", "zones": {"work": ["tasks", "todo"], "missions": ["missions"]}, "columns": [{"name": "aside", "width": 370, "tabs": [{"zone": "work"}], "shown": "work"}, {"name": "missions", "width": 280, "tabs": [{"zone": "missions"}], "shown": "missions"}]}');
CREATE TABLE preference (
    id INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL UNIQUE REFERENCES account ON DELETE CASCADE,
    hidden_pages TEXT NOT NULL,
    profile TEXT,
    tour TEXT,
    tour_mission_id INTEGER REFERENCES mission ON DELETE SET NULL
);
INSERT INTO "preference" VALUES (1, 1, '["/graph"]', NULL, NULL, NULL);
CREATE TABLE setup (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    state TEXT NOT NULL CHECK (state IN ('pending', 'done', 'skipped')),
    mission_id INTEGER REFERENCES mission ON DELETE SET NULL
);
INSERT INTO "setup" VALUES (1, 'pending', 9);
CREATE TABLE span (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE TABLE pair (
    id INTEGER PRIMARY KEY,
    low_id INTEGER NOT NULL REFERENCES agent ON DELETE CASCADE,
    high_id INTEGER NOT NULL REFERENCES agent ON DELETE CASCADE,
    held INTEGER NOT NULL,
    UNIQUE (low_id, high_id)
);
INSERT INTO "pair" VALUES (1, 1, 4, 0);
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
INSERT INTO "message" VALUES (1, 'request', 1, 'main', 1, 10, 4, NULL, 'delivered', 11, 1, '2027-01-01T08:40:41.264207+00:00', 'Will it still do?');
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
INSERT INTO "rule" VALUES (1, 'project', NULL, 1, NULL, 'add a file with care', 'Add a file with care.', 'owner', NULL, 1, '2027-01-01T08:40:37.948275+00:00');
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
INSERT INTO "workflow" VALUES (1, 'gate', NULL, 1, 1, '2027-01-01T08:40:37.406748+00:00', '', '{"nodes": [{"id": "start", "type": "start", "settings": {}}, {"id": "ask", "type": "approval", "settings": {"question": "Go?"}}, {"id": "tell", "type": "notify", "settings": {"message": "Gone"}}], "edges": [{"source": "start", "port": "done", "target": "ask"}, {"source": "ask", "port": "approved", "target": "tell"}]}');
CREATE TABLE version (
    id INTEGER PRIMARY KEY,
    workflow_id INTEGER NOT NULL REFERENCES workflow ON DELETE CASCADE,
    number INTEGER NOT NULL,
    published_by TEXT NOT NULL,
    published_at TEXT NOT NULL,
    definition TEXT NOT NULL,
    UNIQUE (workflow_id, number)
);
INSERT INTO "version" VALUES (1, 1, 1, 'owner', '2027-01-01T08:40:37.436985+00:00', '{"nodes": [{"id": "start", "type": "start", "settings": {}}, {"id": "ask", "type": "approval", "settings": {"question": "Go?"}}, {"id": "tell", "type": "notify", "settings": {"message": "Gone"}}], "edges": [{"source": "start", "port": "done", "target": "ask"}, {"source": "ask", "port": "approved", "target": "tell"}]}');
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
INSERT INTO "proposal" VALUES (1, 1, 'pending', 'agent (mission 10)', NULL, '2027-01-01T08:40:41.251258+00:00', 'Shorter', NULL, '{"nodes": [{"id": "start", "type": "start", "settings": {}}, {"id": "ask", "type": "approval", "settings": {"question": "Go?"}}, {"id": "tell", "type": "notify", "settings": {"message": "Gone"}}], "edges": [{"source": "start", "port": "done", "target": "ask"}, {"source": "ask", "port": "approved", "target": "tell"}]}', '{"nodes": [{"id": "start", "type": "start", "settings": {}}, {"id": "tell", "type": "notify", "settings": {"message": "Gone"}}], "edges": [{"source": "start", "port": "done", "target": "tell"}]}');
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
INSERT INTO "workflowrun" VALUES (1, 1, 1, NULL, 1, NULL, 0, '[]', 'running', 0, 'owner', '2027-01-01T08:40:37.450961+00:00', NULL, NULL, '{}');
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
INSERT INTO "visit" VALUES (1, 1, 'start', 'start', 'done', 'done', NULL, NULL, 0, NULL, '2027-01-01T08:40:38.063617+00:00', '2027-01-01T08:40:38.063617+00:00', '[]', NULL, NULL);
INSERT INTO "visit" VALUES (2, 1, 'ask', 'approval', 'active', NULL, NULL, NULL, 0, NULL, '2027-01-01T08:40:38.085924+00:00', NULL, '["start"]', 'Go?', NULL);
CREATE TABLE forwarding (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL UNIQUE,
    target TEXT NOT NULL,
    after_event INTEGER NOT NULL,
    problem TEXT,
    retry_at TEXT
);
INSERT INTO "forwarding" VALUES (1, 'command', 'true', 75, NULL, NULL);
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
    spooled INTEGER NOT NULL, unconfined INTEGER NOT NULL DEFAULT 0,
    UNIQUE (task_id, attempt, key),
    CHECK (task_id IS NOT NULL OR mission_id IS NOT NULL)
);
INSERT INTO "run" VALUES (1, NULL, 1, 'turn 1', 'turn', 'acme.expert on acme.expert', 1, '2027-01-01T08:40:34.853790+00:00', '2027-01-01T08:40:35.013414+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (2, 1, 1, 'turn 1', 'turn', 'acme.coder on acme.coder', 2, '2027-01-01T08:40:34.969590+00:00', '2027-01-01T08:40:35.052313+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (3, 1, 1, 'commit', 'commit', 'commit of what was left uncommitted', NULL, '2027-01-01T08:40:35.144337+00:00', '2027-01-01T08:40:35.186129+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (4, 2, 1, 'turn 1', 'turn', 'acme.reviewer on acme.reviewer', 3, '2027-01-01T08:40:35.413587+00:00', '2027-01-01T08:40:36.157038+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (5, 3, 1, 'check 67df48d981b9d07ab60143c134f5ca55ce27cc9e 2979978592 1', 'check', 'check `cd @ROOT@/stage; [ ! -e hold-check ] || { touch checking; until [ -e go ]; do sleep 0.05; done; }` on the merge of #1', NULL, '2027-01-01T08:40:36.377412+00:00', '2027-01-01T08:40:36.403590+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (6, 3, 1, 'move 67df48d981b9d07ab60143c134f5ca55ce27cc9e 0', 'move', 'move of main to 67df48d981', NULL, '2027-01-01T08:40:36.454891+00:00', '2027-01-01T08:40:36.524006+00:00', 0, 1, 0);
INSERT INTO "run" VALUES (7, 5, 1, 'turn 1', 'turn', 'acme.coder on acme.coder', 4, '2027-01-01T08:40:38.322360+00:00', '2027-01-01T08:40:38.523554+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (8, 5, 1, 'commit', 'commit', 'commit of what was left uncommitted', NULL, '2027-01-01T08:40:38.609685+00:00', '2027-01-01T08:40:38.785918+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (9, 6, 1, 'turn 1', 'turn', 'acme.reviewer on acme.reviewer', 5, '2027-01-01T08:40:38.922788+00:00', '2027-01-01T08:40:39.627664+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (10, 7, 1, 'check 80b765cbfb4b79abab28c5870a621ebb78293fee 2979978592 2', 'check', 'check `cd @ROOT@/stage; [ ! -e hold-check ] || { touch checking; until [ -e go ]; do sleep 0.05; done; }` on the merge of #5', NULL, '2027-01-01T08:40:39.823636+00:00', NULL, 0, 1, 0);
INSERT INTO "run" VALUES (11, 8, 1, 'turn 1', 'turn', 'acme.coder on acme.coder', 6, '2027-01-01T08:40:40.083649+00:00', '2027-01-01T08:40:40.295033+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (12, 8, 1, 'commit', 'commit', 'commit of what was left uncommitted', NULL, '2027-01-01T08:40:40.389403+00:00', '2027-01-01T08:40:40.575365+00:00', 0, 1, 1);
INSERT INTO "run" VALUES (13, 9, 1, 'turn 1', 'turn', 'acme.reviewer on acme.reviewer', 7, '2027-01-01T08:40:40.717680+00:00', NULL, 0, 1, 0);
INSERT INTO "run" VALUES (14, 10, 1, 'turn 1', 'turn', 'acme.coder on acme.coder', 8, '2027-01-01T08:40:41.020951+00:00', NULL, 0, 1, 0);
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
, estimated INTEGER NOT NULL DEFAULT 0, unpriced TEXT);
INSERT INTO "spend" VALUES (1, 1, 1, NULL, NULL, 1, 4, 'acme.expert', NULL, NULL, '2027-01-01T08:40:34.893441+00:00', 1, 1, NULL, NULL, NULL, 0, NULL);
INSERT INTO "spend" VALUES (2, 2, 2, 1, 1, 1, 2, 'acme.coder', NULL, NULL, '2027-01-01T08:40:34.992748+00:00', 1, 1, NULL, NULL, NULL, 0, NULL);
INSERT INTO "spend" VALUES (3, 4, 3, 2, 1, 1, 3, 'acme.reviewer', NULL, NULL, '2027-01-01T08:40:35.426994+00:00', 1, 1, NULL, NULL, NULL, 0, NULL);
INSERT INTO "spend" VALUES (4, 7, 4, 5, 5, 1, 2, 'acme.coder', NULL, NULL, '2027-01-01T08:40:38.342241+00:00', 1, 1, NULL, NULL, NULL, 0, NULL);
INSERT INTO "spend" VALUES (5, 9, 5, 6, 5, 1, 3, 'acme.reviewer', NULL, NULL, '2027-01-01T08:40:38.935012+00:00', 1, 1, NULL, NULL, NULL, 0, NULL);
INSERT INTO "spend" VALUES (6, 11, 6, 8, 8, 1, 2, 'acme.coder', NULL, NULL, '2027-01-01T08:40:40.101951+00:00', 1, 1, NULL, NULL, NULL, 0, NULL);
INSERT INTO "spend" VALUES (7, 13, 7, 9, 8, 1, 3, 'acme.reviewer', NULL, NULL, '2027-01-01T08:40:40.729780+00:00', 0, 1, NULL, NULL, NULL, 0, NULL);
INSERT INTO "spend" VALUES (8, 14, 8, 10, 10, 1, 2, 'acme.coder', NULL, NULL, '2027-01-01T08:40:41.042061+00:00', 0, 1, NULL, NULL, NULL, 0, NULL);
CREATE TABLE budget (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL CHECK (scope IN ('chain', 'day')),
    owner_id INTEGER NOT NULL,
    caps TEXT NOT NULL,
    told TEXT,
    UNIQUE (scope, owner_id)
);
INSERT INTO "budget" VALUES (1, 'day', 1, '{"turns": 5000}', NULL);
CREATE TABLE worktree (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL UNIQUE REFERENCES task ON DELETE CASCADE,
    branch TEXT NOT NULL,
    fork TEXT NOT NULL,
    state TEXT NOT NULL,
    copied TEXT NOT NULL,
    problem TEXT,
    doubt TEXT
, resume_at TEXT, saved TEXT, doubted_sha TEXT);
INSERT INTO "worktree" VALUES (1, 1, 'timon/1/work', 'b2895d6216a240c969f98433b275374f306cf52e', 'removed', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO "worktree" VALUES (2, 5, 'timon/5/work', '67df48d981b9d07ab60143c134f5ca55ce27cc9e', 'ready', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO "worktree" VALUES (3, 8, 'timon/8/work', '67df48d981b9d07ab60143c134f5ca55ce27cc9e', 'ready', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO "worktree" VALUES (4, 10, 'timon/10/work', '67df48d981b9d07ab60143c134f5ca55ce27cc9e', 'ready', '[]', NULL, NULL, NULL, NULL, NULL);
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
INSERT INTO "entry" VALUES (1, 3, 'landed', 0, 0, 'Landed: Grüße 🎉

Timon-Task: 1
', 0, 'b2895d6216a240c969f98433b275374f306cf52e', '67df48d981b9d07ab60143c134f5ca55ce27cc9e', '7965a13b1f80f55d4c6df7bf91a0633928d0576b', 1, 0, '[]', NULL, NULL, NULL, 0, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO "entry" VALUES (2, 7, 'queued', 1, 0, 'Merging

Timon-Task: 5
', 0, '67df48d981b9d07ab60143c134f5ca55ce27cc9e', '80b765cbfb4b79abab28c5870a621ebb78293fee', '8565384b7b95ce8dc25dccd3287932ba57d9255d', 0, 0, '[]', NULL, NULL, NULL, 0, 0, 0, NULL, 0, NULL, NULL);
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
INSERT INTO "landing" VALUES (1, 3, 'main', 1, 1, 'b2895d6216a240c969f98433b275374f306cf52e', '67df48d981b9d07ab60143c134f5ca55ce27cc9e', NULL);
INSERT INTO "landing" VALUES (2, 1, 'main', 1, 1, 'b2895d6216a240c969f98433b275374f306cf52e', '67df48d981b9d07ab60143c134f5ca55ce27cc9e', NULL);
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
, rebriefed INTEGER NOT NULL DEFAULT 0, to_merge TEXT);
INSERT INTO "submission" VALUES (1, 1, NULL, '[]', '7c661b264049ca79f4646d9d01ef93006fed3b7c', 'c13aba48', '[]', NULL, NULL, 0, NULL);
INSERT INTO "submission" VALUES (2, 5, NULL, '[]', '750eb4b8eb150ba2f6c4e05bb35e38af5ac6ec34', 'c13aba48', '[]', NULL, NULL, 0, NULL);
INSERT INTO "submission" VALUES (3, 8, NULL, '[]', '69f686357a43b05324a9cfc23e6398a5fc95f1f1', 'c13aba48', '[]', NULL, NULL, 0, NULL);
CREATE TABLE gate (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL UNIQUE REFERENCES project ON DELETE CASCADE,
    tip TEXT,
    tree TEXT,
    red INTEGER NOT NULL,
    followed TEXT NOT NULL,
    followed_to INTEGER NOT NULL
);
INSERT INTO "gate" VALUES (1, 1, '67df48d981b9d07ab60143c134f5ca55ce27cc9e', '7965a13b1f80f55d4c6df7bf91a0633928d0576b', 0, '["67df48d981b9d07ab60143c134f5ca55ce27cc9e"]', 2);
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
, denied TEXT NOT NULL DEFAULT '[]');
INSERT INTO "checkrun" VALUES (1, 1, '818852b0', 'merge', '67df48d981b9d07ab60143c134f5ca55ce27cc9e', '7965a13b1f80f55d4c6df7bf91a0633928d0576b', '1560ca923f97262bf61666bd7a83aab8f9d406c7', 3, 1, 3600000, '2027-01-01T08:40:36.309333+00:00', 'passed', 1.15926265716552734375e-02, '', '', '[]');
INSERT INTO "checkrun" VALUES (2, 1, '818852b0', 'merge', '80b765cbfb4b79abab28c5870a621ebb78293fee', '8565384b7b95ce8dc25dccd3287932ba57d9255d', '7965a13b1f80f55d4c6df7bf91a0633928d0576b', 7, 1, 3600000, '2027-01-01T08:40:39.776006+00:00', NULL, 0.0, '', '', '[]');
CREATE TABLE checkmember (
    id INTEGER PRIMARY KEY,
    check_id INTEGER NOT NULL REFERENCES checkrun ON DELETE CASCADE,
    task_id INTEGER NOT NULL,
    UNIQUE (check_id, task_id)
);
INSERT INTO "checkmember" VALUES (1, 1, 1);
INSERT INTO "checkmember" VALUES (2, 2, 5);
CREATE TABLE steer (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    author TEXT NOT NULL,
    at TEXT NOT NULL,
    text TEXT NOT NULL
);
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
CREATE TABLE look (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    latest TEXT NOT NULL,
    earlier TEXT,
    UNIQUE (task_id, account_id)
);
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
CREATE TABLE upload (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL
);
DELETE FROM sqlite_sequence;
INSERT INTO "sqlite_sequence" VALUES ('account', 2);
INSERT INTO "sqlite_sequence" VALUES ('agent', 4);
INSERT INTO "sqlite_sequence" VALUES ('landing', 2);
INSERT INTO "sqlite_sequence" VALUES ('project', 2);
INSERT INTO "sqlite_sequence" VALUES ('event', 113);
INSERT INTO "sqlite_sequence" VALUES ('task', 12);
INSERT INTO "sqlite_sequence" VALUES ('mission', 11);
INSERT INTO "sqlite_sequence" VALUES ('remark', 17);
INSERT INTO "sqlite_sequence" VALUES ('run', 14);
INSERT INTO "sqlite_sequence" VALUES ('token', 11);
INSERT INTO "sqlite_sequence" VALUES ('checkrun', 2);
INSERT INTO "sqlite_sequence" VALUES ('pipeline', 1);
INSERT INTO "sqlite_sequence" VALUES ('pipelinerun', 1);
INSERT INTO "sqlite_sequence" VALUES ('trigger', 2);
INSERT INTO "sqlite_sequence" VALUES ('firing', 1);
INSERT INTO "sqlite_sequence" VALUES ('workflow', 1);
INSERT INTO "sqlite_sequence" VALUES ('workflowrun', 1);
INSERT INTO "sqlite_sequence" VALUES ('visit', 2);
INSERT INTO "sqlite_sequence" VALUES ('avatar', 1);
INSERT INTO "sqlite_sequence" VALUES ('rule', 1);
INSERT INTO "sqlite_sequence" VALUES ('attachment', 1);
INSERT INTO "sqlite_sequence" VALUES ('idea', 2);
INSERT INTO "sqlite_sequence" VALUES ('forwarding', 1);
INSERT INTO "sqlite_sequence" VALUES ('card', 2);
INSERT INTO "sqlite_sequence" VALUES ('proposal', 1);
INSERT INTO "sqlite_sequence" VALUES ('message', 1);
CREATE INDEX token_mission ON token (mission_id);
CREATE INDEX event_task ON event (task_id);
CREATE INDEX event_kind ON event (kind);
CREATE INDEX receipt_age ON receipt (created_at);
CREATE UNIQUE INDEX pause_once ON pause (coalesce(project_id, 0), coalesce(series, ''));
CREATE INDEX agent_project ON agent (project_id);
CREATE INDEX idea_project ON idea (project_id);
CREATE INDEX idea_promotion ON idea (promoted_task_id) WHERE promoted_task_id IS NOT NULL;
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
CREATE INDEX dependency_needs ON dependency (needs_id);
CREATE INDEX pipelinerun_pipeline ON pipelinerun (pipeline_id);
CREATE INDEX firing_recent ON firing (trigger_id, at);
CREATE INDEX firing_outbox ON firing (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX attachment_task ON attachment (task_id);
CREATE INDEX mission_task ON mission (task_id);
CREATE INDEX mission_parent ON mission (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX mission_agent ON mission (agent_id);
CREATE UNIQUE INDEX mission_one_live_per_task ON mission (task_id) WHERE ended_at IS NULL;
CREATE INDEX remark_turn ON remark (mission_id, turn);
CREATE INDEX card_mission ON card (mission_id, subject);
CREATE INDEX card_state ON card (state);
CREATE INDEX card_remark ON card (remark_id) WHERE remark_id IS NOT NULL;
CREATE VIRTUAL TABLE remark_index USING fts5 (
    text, content = remark, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO remark_index (remark_index) VALUES ('rebuild');
CREATE TRIGGER remark_added AFTER INSERT ON remark BEGIN
    INSERT INTO remark_index (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER remark_removed AFTER DELETE ON remark BEGIN
    INSERT INTO remark_index (remark_index, rowid, text) VALUES ('delete', old.id, old.text);
END;
CREATE UNIQUE INDEX layout_place ON layout (account_id, view, coalesce(project_id, 0));
CREATE INDEX span_run ON span (run_id);
CREATE INDEX message_inbox ON message (recipient_id, status);
CREATE INDEX message_sender ON message (sender_mission_id);
CREATE INDEX message_pair ON message (pair_id, created_at);
CREATE INDEX proposal_workflow ON proposal (workflow_id, state);
CREATE INDEX workflowrun_workflow ON workflowrun (workflow_id, ended_at);
CREATE INDEX visit_run ON visit (run_id);
CREATE INDEX visit_live ON visit (run_id) WHERE ended_at IS NULL;
CREATE INDEX visit_mission ON visit (mission_id) WHERE mission_id IS NOT NULL;
CREATE INDEX run_mission ON run (mission_id) WHERE mission_id IS NOT NULL;
CREATE INDEX run_untraced ON run (traced, mission_id);
CREATE INDEX run_spooled ON run (spooled, ended_at);
CREATE UNIQUE INDEX run_one_live_per_task ON run (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX run_one_live_per_mission ON run (mission_id) WHERE ended_at IS NULL;
CREATE INDEX spend_mission ON spend (mission_id);
CREATE INDEX spend_chain ON spend (chain_id);
CREATE INDEX spend_day ON spend (at);
CREATE INDEX spend_unsettled ON spend (settled);
CREATE INDEX worktree_state ON worktree (state);
CREATE INDEX entry_state ON entry (state);
CREATE INDEX entry_held ON entry (task_id) WHERE hold IS NOT NULL;
CREATE INDEX landing_dropped ON landing (task_id) WHERE dropped IS NOT NULL;
CREATE INDEX checkrun_recent ON checkrun (project_id);
CREATE INDEX checkrun_tree ON checkrun (tree);
CREATE UNIQUE INDEX checkrun_one_at_a_time ON checkrun (project_id) WHERE outcome IS NULL;
CREATE INDEX checkmember_task ON checkmember (task_id)
;
CREATE INDEX steer_task ON steer (task_id);
CREATE INDEX task_attempt_of ON task (attempt_of) WHERE attempt_of IS NOT NULL;
CREATE INDEX comment_task ON comment (task_id);
CREATE INDEX comment_parent ON comment (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX comment_sent_to ON comment (sent_to) WHERE sent_to IS NOT NULL;
CREATE UNIQUE INDEX attempt_one_picked ON attempt (task_id) WHERE picked;
CREATE INDEX pull_state ON pull (state, project_id);
CREATE INDEX issue_state ON issue (state, project_id);
CREATE INDEX upload_mission ON upload (mission_id);
