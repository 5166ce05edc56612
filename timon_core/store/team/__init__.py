"""Tables of projects, agents, backends and secrets."""
