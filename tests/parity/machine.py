"""The machine, its CLIs, and suggested grants."""

from tests.parity.case import ok, refused

_BINARIES = [f"host.binaries.{name}" for name in ("claude", "copilot", "codex", "opencode")]

CASES = [
    # git gives a version and no other answer, which is no failure: that would exit 1.
    *(ok("config.set", key=key, value="git") for key in _BINARIES),
    ok("backends.refresh", name="codex"),
    refused("not_found", "backends.refresh", name="nope"),
    ok("machine.doctor"),
    refused("forbidden", "machine.doctor", by="viewer"),
    ok("machine.health", by="viewer"),
    refused("unauthenticated", "machine.health", by="stranger"),
    *(ok("config.reset", key=key) for key in _BINARIES),
    ok("grants.suggest", slug="acme"),
    refused("not_found", "grants.suggest", slug="nope"),
]
