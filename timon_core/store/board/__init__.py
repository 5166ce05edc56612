"""Tables of tasks, ideas, budgets and usage."""
