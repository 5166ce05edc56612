"""A task's own checkout, and the work in it."""
