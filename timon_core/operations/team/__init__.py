"""Projects, their agents, and the backends that agents run on."""
