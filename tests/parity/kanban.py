"""What a screen reads."""

from tests.parity.case import LANDED, MISSING, REVIEW, latest, ok, refused

CASES = [
    ok("tasks.create", title="Later", project="acme", depends_on=[LANDED]),
    ok("kanban.column", status="DONE", project="acme", limit=2, by="viewer"),
    refused("invalid_input", "kanban.column", status="LATER"),
    ok("kanban.chain", id=REVIEW),
    refused("not_found", "kanban.chain", id=MISSING),
    ok("kanban.graph", project="acme"),
    refused("not_found", "kanban.graph", project="nope"),
    ok("kanban.plan", project="acme", type="review"),
    refused("invalid_input", "kanban.plan"),
    ok("ideas.count"),
    refused("not_found", "ideas.count", project="nope"),
    ok("tasks.log", id=LANDED, checks=True),
    ok("worktrees.diff", id=LANDED),
    refused("not_found", "worktrees.diff", id=latest("tasks.create")),
    ok("tasks.delete", id=latest("tasks.create")),
]
