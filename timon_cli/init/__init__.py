"""`timon init`."""
