"""Branches, candidates and the base, in real repositories."""
