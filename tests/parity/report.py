"""The morning after."""

from tests.parity.case import CHORE, LANDED, ok, refused

CASES = [
    ok("tasks.count", project="acme", search="Add"),
    refused("not_found", "tasks.count", agent="nobody"),
    ok("tasks.list", project="acme", fold=True),
    ok("queue.report", project="acme", since="2020-01-01T00:00+01:00"),
    refused("invalid_input", "queue.report", since="yesterday"),
    ok("queue.report", markdown=True, since="2020-01-01T00:00+01:00"),
    ok("queue.scorecard", project="acme", since="2020-01-01T00:00+01:00"),
    refused("not_found", "queue.scorecard", project="nowhere"),
    ok("tasks.revert", id=LANDED),
    refused("not_merged", "tasks.revert", id=CHORE),
]
