"""What may land, and in which order."""
