"""Engines that each die at the first step on a forge at which none has died before."""

import hashlib
import os
import sys

from tests.crashes.launcher import Fuse, _caller, launch
from timon_core.host.forges.client import Client


class AtEachStep(Fuse):
    """A step is either side of a write to the forge, of a commit about it, or of a push."""

    def __init__(self, folder):
        super().__init__(folder)
        self._died = folder / "died"
        self._known = self._died.read_text().splitlines()
        send = Client.send

        def sending(client, method, path, body=None):
            what = f"{method} {path} {hashlib.sha256(ascii(body).encode()).hexdigest()[:8]}"
            self._die_once(f"before {what}")
            reply = send(client, method, path, body)
            self._die_once(f"after {what}")
            return reply

        Client.send = sending

    def reach(self, effect):
        frame = sys._getframe()
        while frame and "/engine/forges/" not in frame.f_code.co_filename:
            frame = frame.f_back
        if frame and ("commit" in effect or "spawn" in effect):
            self._die_once(f"{effect} in {_caller()}:{frame.f_lineno}")

    def _die_once(self, point):
        if point not in self._known:
            os.write(os.open(self._died, os.O_WRONLY | os.O_APPEND), f"{point}\n".encode())
            self._blow()


def run_dying(home, folder, between):
    """Gives the steps at which an engine died. `between` is called before each is started."""
    (folder / "died").write_text("")
    while between() or launch(home, folder, kind=AtEachStep):
        (folder / "down").unlink()  # Or the next would do a first round of work unwatched.
    return (folder / "died").read_text().splitlines()
