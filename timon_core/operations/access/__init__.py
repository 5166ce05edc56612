"""Who may call, what they did, and how Timon is set."""
