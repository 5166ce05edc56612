ALTER TABLE spend ADD COLUMN estimated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE spend ADD COLUMN unpriced TEXT;
ALTER TABLE mission ADD COLUMN capped INTEGER NOT NULL DEFAULT 0;
ALTER TABLE backend ADD COLUMN acp INTEGER NOT NULL DEFAULT 0;

-- What people have told a chain's agents beside its description. `task_id` is its head.
CREATE TABLE steer (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    author TEXT NOT NULL,
    at TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX steer_task ON steer (task_id);
