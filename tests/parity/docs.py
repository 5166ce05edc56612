from tests.parity.case import ok, refused

CASES = [
    ok("docs.search", query="retry delay", by="viewer"),
    refused("invalid_input", "docs.search", query="?"),
    ok("docs.read", page="cli#completion", by="agent"),
    refused("not_found", "docs.read", page="nope"),
]
