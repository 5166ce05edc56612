"""Fires triggers, sends webhooks and advances workflows."""
