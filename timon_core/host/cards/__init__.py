"""Terminals that a person can enter."""
