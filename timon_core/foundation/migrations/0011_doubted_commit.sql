ALTER TABLE worktree ADD COLUMN doubted_sha TEXT;
