"""Browsers and indexes. What needs Chromium or the model is in tests/tools."""

from tests.parity.case import ok, refused

CASES = [
    refused("forbidden", "browsers.start", project="acme", by="viewer"),
    ok("browsers.status", project="acme", by="viewer"),
    refused("not_found", "browsers.status", project="nope"),
    ok("browsers.list"),
    refused("unauthenticated", "browsers.list", by="stranger"),
    refused("conflict", "browsers.picture", project="acme"),
    ok("browsers.stop", project="acme", by="agent"),
    refused("forbidden", "browsers.stop", project="acme", by="viewer"),
    refused("forbidden", "indexes.update", project="acme", by="agent"),
    refused("conflict", "indexes.search", query="retry", project="acme"),
    ok("indexes.status", project="acme"),
    refused("not_found", "indexes.status", project="nope"),
    ok("indexes.delete", project="acme"),
    refused("forbidden", "indexes.delete", project="acme", by="viewer"),
]
