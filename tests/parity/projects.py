"""Workspaces, the sample project, roles and backends."""

from tests.parity.case import ok, refused

CASES = [
    ok("projects.create", slug="notes", workspace="Home", create_workspace=True),
    ok("workspaces.list"),
    refused("unauthenticated", "workspaces.list", by="stranger"),
    ok("projects.demo_create"),
    ok("projects.demo_create", slug="tour"),
    refused("conflict", "projects.demo_create", slug="acme"),
    ok("projects.create", slug="passing"),
    refused("forbidden", "projects.delete", slug="passing", by="viewer"),
    ok("projects.delete", slug="passing"),
    ok("roles.set", slug="tour", type="review", agent="tour.coder", model="opus"),
    ok("roles.set", slug="tour", type="review", agent=None),
    refused("invalid_input", "roles.set", slug="tour", type="code"),
    ok("roles.list", slug="tour"),
    refused("not_found", "roles.list", slug="nope"),
    ok("backends.add", name="spare", command="cat", models=["small", "large"]),
    ok("backends.reopen", name="spare"),
    ok("backends.remove", name="spare"),
    refused("not_found", "backends.reopen", name="spare"),
    refused("conflict", "backends.remove", name="claude"),
]
