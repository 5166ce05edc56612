"""Backups. Restoring one is no operation."""

from tests.parity.case import ok, refused

CASES = [
    ok("backups.enable", every_hours=6, keep=2),
    refused("invalid_input", "backups.enable", keep=0),
    ok("backups.create"),
    refused("forbidden", "backups.create", by="viewer"),
    ok("backups.status", by="viewer"),
    refused("unauthenticated", "backups.status", by="stranger"),
    ok("backups.disable"),
    refused("forbidden", "backups.disable", by="viewer"),
]
