ALTER TABLE task ADD COLUMN blocked_cures TEXT;
