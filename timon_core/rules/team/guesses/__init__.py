"""What `timon init` proposes for a repository, and where each guess comes from."""
