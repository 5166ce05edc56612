"""Which shell commands an agent may run."""
