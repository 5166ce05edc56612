"""Schedules, triggers, pipelines and workflows."""
