"""The table of cards."""
