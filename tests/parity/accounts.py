"""Accounts' roles, changing and deleting accounts, and the audit log."""

from tests.parity.case import ok, refused

CASES = [
    ok("users.create_role", name="lead", like="member", grant=["audit:read", "agents:manage"]),
    refused("conflict", "users.create_role", name="Admin"),
    ok("users.update_role", name="lead", grant=["skills:manage"], revoke=["agents:manage"]),
    refused("invalid_input", "users.update_role", name="lead", grant=["everything"]),
    ok("users.create", name="temp", role="lead"),
    ok("users.list_roles"),
    refused("forbidden", "users.list_roles", by="viewer"),
    refused("conflict", "users.delete_role", name="lead"),
    ok("users.update", name="temp", role="viewer", disabled=True),
    refused("conflict", "users.update", name="owner", disabled=True),
    ok("users.delete_role", name="lead"),
    ok("users.delete", name="temp"),
    refused("not_found", "users.delete", name="temp"),
    ok("audit.list", user="owner", kind="user", since="2020-01-01T00:00Z", limit=5),
    refused("forbidden", "audit.list", by="viewer"),
]
