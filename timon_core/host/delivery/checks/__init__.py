"""The checkout in which a candidate is checked, and what its check sees."""
