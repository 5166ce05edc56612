"""Turns on other machines. Only `relay`, `temporal` and `worker` need the extra `temporal`."""
