"""What a screen reads."""

from tests.parity.case import LANDED, MISSING, REVIEW, latest, ok, refused

CASES = [
    ok("tasks.create", title="Later", project="acme", depends_on=[LANDED]),
    ok("board.column", status="DONE", project="acme", limit=2, by="viewer"),
    ok("board.columns", project="acme", done=2, by="viewer"),
    refused("invalid_input", "board.columns", done=0),
    refused("invalid_input", "board.column", status="LATER"),
    ok("board.chain", id=REVIEW),
    refused("not_found", "board.chain", id=MISSING),
    ok("board.graph", project="acme"),
    refused("not_found", "board.graph", project="nope"),
    ok("board.plan", project="acme", type="review"),
    refused("invalid_input", "board.plan"),
    ok("ideas.count"),
    refused("not_found", "ideas.count", project="nope"),
    ok("tasks.log", id=LANDED, checks=True),
    ok("worktrees.diff", id=LANDED),
    refused("not_found", "worktrees.diff", id=latest("tasks.create")),
    ok("tasks.delete", id=latest("tasks.create")),
]
