"""Timon as MCP tools."""
