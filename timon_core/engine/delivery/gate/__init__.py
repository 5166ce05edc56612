"""The way from approved work to the base: admission, the merge queue, and conflicts."""
