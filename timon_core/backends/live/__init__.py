"""A turn as a live exchange: one dialogue for each CLI's protocol, and the events that it gives."""
