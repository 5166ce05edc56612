"""The tick: supervise processes, take live tasks a step further, and start ready ones."""
