"""Timon in the terminal."""
