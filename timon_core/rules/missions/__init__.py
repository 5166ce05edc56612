"""An agent's turn: its prompt, and how it ends."""
