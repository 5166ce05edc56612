"""Records, errors and decisions. Nothing here reads a database, a clock, git or a process."""
