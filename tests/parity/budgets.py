"""Caps, and what was spent."""

from tests.parity.case import LANDED, MISSING, REVIEW, ok, refused

CASES = [
    ok("budgets.usage", project="acme", since="2020-01-01T00:00+01:00", limit=2),
    ok("budgets.usage", by="viewer"),
    refused("invalid_input", "budgets.usage", since="yesterday"),
    ok("budgets.chain_set", id=REVIEW, turns=2, cost_usd="none"),
    refused("invalid_input", "budgets.chain_set", id=LANDED, tokens="lots"),
    ok("budgets.chain_get", id=LANDED),
    refused("not_found", "budgets.chain_get", id=MISSING),
    ok("budgets.chain_set", id=LANDED, turns=None, cost_usd=None),
    ok("budgets.day_set", project="acme", tokens=5_000_000_000),
    refused("forbidden", "budgets.day_set", project="acme", turns=9, by="viewer"),
    ok("budgets.day_get", project="acme"),
    ok("budgets.day_get"),
    refused("not_found", "budgets.day_get", project="nope"),
    ok("budgets.day_set", project="acme", tokens=None),
]
