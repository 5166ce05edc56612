"""Git's commands, with no knowledge of tasks."""
