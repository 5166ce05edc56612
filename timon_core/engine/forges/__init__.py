"""Keeping a project in step with its forge."""
