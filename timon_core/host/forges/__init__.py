"""An adapter for each forge, and the client that they share."""
