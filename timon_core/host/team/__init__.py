"""What a project has on this machine: its repository, browser, index and skills."""
