"""Messages, memory and notifications."""
