"""Timon over HTTP."""
