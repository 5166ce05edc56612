"""The machine: git repositories and supervised processes."""
