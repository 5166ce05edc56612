"""The manual, as it is installed."""
