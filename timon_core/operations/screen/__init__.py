"""Each account's screen: widgets, islands, the menu and the tour."""
