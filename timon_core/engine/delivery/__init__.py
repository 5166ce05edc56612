"""The steps from a new worktree to the base."""
