"""Worktrees and the way from a branch to the base."""
