"""Sign-ins, and the dump of a whole home."""
