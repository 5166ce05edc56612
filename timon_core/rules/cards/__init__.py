"""What agents put before people, and which answers fit."""
