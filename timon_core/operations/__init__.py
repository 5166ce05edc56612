"""The public API. An area may use those before it: access, team, missions, board, delivery."""
