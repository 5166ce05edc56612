"""What each agent CLI must see and reach when it is confined, going by the user's settings."""
