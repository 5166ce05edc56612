"""Tables of the merge queue, its checks and its landings."""
