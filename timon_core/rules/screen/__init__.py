"""How an account's screen is arranged, and every change to that."""
