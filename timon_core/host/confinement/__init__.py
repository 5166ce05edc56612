"""The wall around a process: its mounts, its network, and what it was denied."""
