"""Tells people when a budget runs low."""
