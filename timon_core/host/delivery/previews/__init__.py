"""A task's app, run for a person to try."""
