"""Drafting a plan, and making tasks of one."""

from tests.parity.case import LANDED, latest, ok, refused

PARTS = [
    {"title": "Parse it", "description": "A flag.", "acceptance": ["It exits 0."]},
    {"title": "Tell of it", "after": ["Parse it"]},
]

CASES = [
    ok("plans.draft", spec="# Versions\n\nAdd a flag.", project="acme"),
    refused("invalid_input", "plans.draft", spec=" ", project="acme"),
    ok("plans.get", id=latest("plans.draft")),
    refused("not_found", "plans.get", id=LANDED),
    refused("conflict", "plans.create", title="V", parts=PARTS, draft=latest("plans.draft")),
    ok("plans.create", title="Versions", parts=PARTS, project="acme"),
]
