"""The table of each account's screen."""
