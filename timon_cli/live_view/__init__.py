"""The table that `timon run` keeps up to date on a terminal. Only this imports rich."""
