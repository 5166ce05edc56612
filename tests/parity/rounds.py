from tests.parity.case import HELD, LANDED, latest, ok, refused

REVERT = latest("tasks.revert")  # A merge that waits, since no engine runs.

CASES = [
    refused("forbidden", "rounds.send_back", id=REVERT, comment="Keep the file.", by="viewer"),
    ok("rounds.send_back", id=REVERT, comment="Keep the file."),
    refused("conflict", "rounds.send_back", id=LANDED, comment="Too late."),
    refused("forbidden", "tasks.approve", id=HELD, by="viewer"),
    ok("tasks.approve", id=HELD),
    refused("conflict", "tasks.approve", id=LANDED),
]
