"""Calendars, read from files and URLs."""
