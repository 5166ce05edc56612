"""Pools. What a worker itself calls is no operation: see tests/temporal."""

from tests.parity.case import ok, refused

CASES = [
    ok("workers.list", by="viewer"),
    refused("invalid_input", "workers.list", pool="Two Words"),
    ok("tokens.create", pool="farm"),
    refused("forbidden", "tokens.create", pool="farm", by="viewer"),
]
