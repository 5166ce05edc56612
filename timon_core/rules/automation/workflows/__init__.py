"""Workflows: graphs of nodes, and how a run finds its way through one."""
