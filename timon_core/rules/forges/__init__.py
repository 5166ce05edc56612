"""Forges: where a team keeps its issues and pull requests."""
