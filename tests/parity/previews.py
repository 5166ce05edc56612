"""A task's preview."""

import shlex
import sys

from tests.parity.case import CHORE, HELD, MISSING, ok, refused

_LISTEN = """import os, socket
server = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while True:
    server.accept()"""
# A shell that outlived it would say "Terminated".
_COMMAND = shlex.join(["exec", sys.executable, "-c", _LISTEN])

CASES = [
    refused("conflict", "previews.start", id=HELD),
    ok("projects.update", slug="acme", preview=_COMMAND),
    ok("previews.start", id=HELD),
    refused("forbidden", "previews.start", id=HELD, by="viewer"),
    ok("previews.status", id=HELD),
    refused("not_found", "previews.status", id=MISSING),
    ok("previews.stop", id=HELD),
    refused("conflict", "previews.stop", id=CHORE),
    ok("projects.update", slug="acme", preview=None),
]
