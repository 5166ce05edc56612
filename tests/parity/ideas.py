"""Ideas, and the plugin that gives them outcomes."""

from tests.parity.case import MISSING, latest, ok, refused

IDEA = latest("ideas.add")

CASES = [
    ok(
        "ideas.add", title="Dark mode", project="acme", urgency="bug", links=["https://a.example/1"]
    ),
    refused("invalid_input", "ideas.add", title="T", urgency="huge"),
    ok("ideas.get", id=IDEA, by="viewer"),
    refused("not_found", "ideas.get", id=MISSING),
    ok("ideas.update", id=IDEA, done=True, reference="TIM-0007"),
    ok("ideas.update", id=IDEA, done=False, links=None),
    ok("ideas.list", project="acme", urgency=["bug", "critical"], state="open"),
    refused("not_found", "ideas.list", project="nope"),
    ok("ideas.promote", id=IDEA, type="chore", priority=4),
    refused("conflict", "ideas.promote", id=IDEA),
    ok("tasks.create", title="More of it", project="acme", todo_id=IDEA),
    ok("tasks.update", id=latest("tasks.create"), todo_id=None),
    ok("plugins.set_enabled", name="todo-outcomes"),
    ok("ideas.update", id=IDEA, resolution="duplicate", duplicate_of="TIM-0001"),
    refused("forbidden", "ideas.update", id=IDEA, title="Mine", by="viewer"),
    ok("plugins.set_enabled", name="todo-outcomes", enabled=False),
    refused("not_found", "plugins.set_enabled", name="nope"),
    ok("plugins.list"),
    refused("unauthenticated", "plugins.list", by="stranger"),
    ok("ideas.delete", id=IDEA),
    refused("not_found", "ideas.delete", id=IDEA),
]
