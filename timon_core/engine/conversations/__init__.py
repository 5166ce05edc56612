"""Runs the turns of conversations, and delivers what they wait for."""
