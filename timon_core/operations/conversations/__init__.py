"""Talking to agents, and steering what they do."""
