"""Tasks: their states, when they start, and what they may spend."""
