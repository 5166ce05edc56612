"""Terminals, on a tmux server of the home's own, so that the user's own sessions are left alone."""

import os
import subprocess
import time
from pathlib import Path

from attrs import frozen

from timon_core.rules.errors import Unavailable

_NOT_INHERITED = ("TMUX", "TMUX_PANE", "TIMON_TOKEN", "TIMON_URL")
_PROMPT_WAIT = 3.0  # Seconds.


@frozen
class Tmux:
    socket: Path
    session: str
    cwd: Path

    @property
    def attach(self) -> list[str]:
        return ["tmux", "-S", str(self.socket), "attach-session", "-t", f"={self.session}"]

    def open(self) -> bool:
        """Says whether the session is new."""
        if self._exists():
            return False
        # As the folder of the client: tmux would expand a `#` in the value of -c.
        self._run("new-session", "-d", "-s", self.session, cwd=self.cwd)
        return True

    def close(self) -> None:
        if self._exists():
            self._run("kill-session", "-t", f"={self.session}")

    def type(self, line: str) -> None:
        """At a prompt of its own: the current window may hold an editor, or half a line."""
        pane = f"={self.session}:"
        if not self.open():
            self._run("new-window", "-t", pane, cwd=self.cwd)
        deadline = time.monotonic() + _PROMPT_WAIT
        while not self._run("capture-pane", "-p", "-t", pane).strip():
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        # Through a buffer, since send-keys takes a last `;` for the end of its own command.
        self._run("load-buffer", "-b", "timon", "-", text=line)
        self._run("paste-buffer", "-d", "-b", "timon", "-t", pane)

    def _exists(self) -> bool:
        listed = self._run("list-sessions", "-F", "#{session_name}", check=False)
        return self.session in listed.splitlines()

    def _run(self, *words: str, text: str = "", cwd: Path | None = None, check: bool = True) -> str:
        if cwd and not cwd.is_dir():
            raise Unavailable(f"The project's folder {cwd} is gone.", "Put it back.")
        env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        try:
            done = subprocess.run(
                ["tmux", "-u", "-S", self.socket, *words],
                input=text,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=cwd,
                env=env | {"TIMON_HOME": str(self.socket.parent)},
            )
        except FileNotFoundError:
            raise Unavailable(
                "A terminal needs tmux, which was not found.",
                "Install it, as with `apt install tmux` or `brew install tmux`.",
            ) from None
        if check and done.returncode:
            raise Unavailable(
                f"tmux failed: {done.stderr.strip()}.",
                f"Check your tmux.conf, and that {self.socket} is under 100 bytes long.",
            )
        return done.stdout
