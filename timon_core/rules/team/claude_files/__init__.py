"""Reading the MCP servers and agents that a repository defines for Claude Code."""
