"""Watches the backends: their quota, and when they open again."""
