from tests.parity.case import HELD, LANDED, MISSING, TRIED, latest, ok, refused

REVERT = latest("tasks.revert")  # A merge that waits, since no engine runs.
NEW = latest("reviews.follow_up")

CASES = [
    refused("forbidden", "rounds.send_back", id=REVERT, comment="Keep the file.", by="viewer"),
    ok("rounds.send_back", id=REVERT, comment="Keep the file."),
    refused("conflict", "rounds.send_back", id=LANDED, comment="Too late."),
    refused("forbidden", "reviews.follow_up", id=LANDED, by="viewer"),
    ok("reviews.follow_up", id=LANDED),
    refused("forbidden", "reviews.comment", id=HELD, text="No.", by="viewer"),
    ok("reviews.comment", id=LANDED, text="Why?", file="work.txt", line=1),
    refused("forbidden", "reviews.resolve", id=LANDED, comment=1, by="viewer"),
    ok("reviews.resolve", id=LANDED, comment=latest("reviews.comment")),
    refused("not_found", "reviews.get", id=MISSING),
    ok("reviews.get", id=LANDED, by="viewer"),
    refused("conflict", "reviews.seen", id=LANDED, commit="1234567"),
    ok("reviews.seen", id=LANDED, commit=latest("reviews.get", "commit"), by="viewer"),
    refused("forbidden", "rounds.take_over", id=NEW, by="viewer"),
    ok("rounds.take_over", id=NEW),
    refused("forbidden", "rounds.hand_back", id=NEW, by="viewer"),
    ok("rounds.hand_back", id=NEW, comment="Nothing was needed."),
    refused("forbidden", "rounds.cancel", id=NEW, by="viewer"),
    ok("rounds.cancel", id=NEW),
    refused("forbidden", "rounds.discard", id=NEW, by="viewer"),
    ok("rounds.discard", id=NEW),
    refused("forbidden", "rounds.pick", id=TRIED, attempt=1, by="viewer"),
    refused("forbidden", "rounds.pick", id=TRIED, attempt=1, by="agent"),
    ok("rounds.pick", id=TRIED, attempt=2),
    refused("forbidden", "tasks.approve", id=HELD, by="viewer"),
    ok("tasks.approve", id=HELD),
    refused("conflict", "tasks.approve", id=LANDED),
]
