"""What the export of a home leaves out. Every other table and column is carried as it is."""

# Rows that belong to one of these go too, and a mere reference to one becomes null.
LEFT_OUT = {
    "token": "Secret.",
    "signin": "Secret.",
    "secret": "Secret.",
    "receipt": "A stored answer may hold a secret.",
    "forwarding": "Its address or command often holds a key.",
    "run": "A process, whose output lies outside the database.",
    "checkrun": "What a check printed on this machine.",
    "gate": "What was last seen of this machine's repositories.",
    "poll": "When this machine last asked a forge.",
    "probe": "What this machine's agent CLIs said.",
    "worker": "A process on another machine.",
    "closure": "A usage limit of this machine's agent CLIs.",
}

# Columns of carried tables that hold a secret, each with the value that stands in for it.
BLANKED: dict[tuple[str, str], object] = {
    ("server", "sealed"): "{}",
    ("trigger", "sealed"): None,
    ("calendar", "sealed"): None,
}

# A home is new although these have rows: it may have been set up to receive the export.
SET_UP = ("event", "setting", "plugin", "project")
