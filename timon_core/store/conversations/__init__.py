"""Tables of messages, memory and notifications."""
