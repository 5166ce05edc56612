"""Warm checkouts: one run of a set-up serves all tasks for which its inputs are the same."""
