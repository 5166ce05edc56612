"""Permissions, settings and what may reach Timon."""
