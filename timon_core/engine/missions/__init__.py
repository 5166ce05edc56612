"""Starts an agent's turn on a task, and reads how it ended."""
