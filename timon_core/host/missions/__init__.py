"""Supervised and confined processes."""
