"""What every operation stands on: the decorator, transactions, callers, events, settings."""
