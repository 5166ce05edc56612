"""Agents, projects, their tools and their secrets."""
