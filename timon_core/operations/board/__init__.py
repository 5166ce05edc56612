"""The Kanban."""
