"""Work that starts with nobody typing."""
