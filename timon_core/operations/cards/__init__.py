"""What agents put before people, and the answers."""
