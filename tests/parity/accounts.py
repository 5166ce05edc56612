"""Accounts' roles, changing and deleting accounts, and the audit log."""

from tests.parity.case import ok, refused

CASES = [
    ok("users.role_create", name="lead", like="member", grant=["audit:read", "agents:manage"]),
    refused("conflict", "users.role_create", name="Admin"),
    ok("users.role_update", name="lead", grant=["skills:manage"], revoke=["agents:manage"]),
    refused("invalid_input", "users.role_update", name="lead", grant=["everything"]),
    ok("users.create", name="temp", role="lead"),
    ok("users.role_list"),
    refused("forbidden", "users.role_list", by="viewer"),
    refused("conflict", "users.role_delete", name="lead"),
    ok("users.update", name="temp", role="viewer", disabled=True),
    refused("conflict", "users.update", name="owner", disabled=True),
    ok("users.role_delete", name="lead"),
    ok("users.delete", name="temp"),
    refused("not_found", "users.delete", name="temp"),
    ok("audit.list", user="owner", kind="user", since="2020-01-01T00:00Z", limit=5),
    refused("forbidden", "audit.list", by="viewer"),
]
