"""Terminals, on a tmux server of the home's own, so that the user's own sessions are left alone."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from attrs import frozen

from timon_core.rules.errors import Unavailable
from timon_core.rules.screen.panes import TerminalScreen

_NOT_INHERITED = ("TMUX", "TMUX_PANE", "TIMON_TOKEN", "TIMON_URL")
_PROMPT_WAIT = 3.0  # Seconds.


def find_tmux() -> str:
    if path := shutil.which("tmux"):
        return path
    raise Unavailable(
        "A terminal needs tmux, which was not found.",
        "Install it, as with `apt install tmux` or `brew install tmux`.",
    )


_HISTORY = 300  # Lines above the screen that a reader gets.


@frozen
class Tmux:
    socket: Path
    session: str
    cwd: Path

    @property
    def attach(self) -> list[str]:
        return ["tmux", "-S", str(self.socket), "attach-session", "-t", f"={self.session}"]

    def is_open(self) -> bool:
        listed = self._run("list-sessions", "-F", "#{session_name}", check=False)
        return self.session in listed.splitlines()

    def open(self) -> bool:
        """Says whether the session is new."""
        if self.is_open():
            return False
        # As the folder of the client: tmux would expand a `#` in the value of -c.
        self._run("new-session", "-d", "-s", self.session, cwd=self.cwd)
        return True

    def close(self) -> None:
        if self.is_open():
            self._run("kill-session", "-t", f"={self.session}")

    def type(self, line: str) -> None:
        """At a prompt of its own: the current window may hold an editor, or half a line."""
        if not self.open():
            self._run("new-window", "-t", self._pane, cwd=self.cwd)
        deadline = time.monotonic() + _PROMPT_WAIT
        while not self._run("capture-pane", "-p", "-t", self._pane).strip():
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        self.write(line)

    def write(self, text: str, *, pasted: bool = False) -> None:
        """Through a buffer, since send-keys takes a last `;` for the end of its own command."""
        paste = "paste-buffer", "-dp" if pasted else "-d", "-b", "timon", "-t", self._pane
        self._run("load-buffer", "-b", "timon", "-", ";", *paste, text=text)

    def press(self, key: str) -> None:
        self._run("send-keys", "-t", self._pane, key)

    def turn_to(self, window: int) -> None:
        """One that has closed meanwhile leaves the screen as it is."""
        self._run("select-window", "-t", f"{self._pane}={window}", check=False)

    def screen(self, size: tuple[int, int] | None) -> TerminalScreen:
        """It takes the reader's size, unless someone has it attached."""
        facts = "#{session_attached} #{window_width} #{window_height} "
        facts += "#{pane_height} #{cursor_flag} #{cursor_x} #{cursor_y} "
        facts += "#{window_index} #{W:#{window_index} }"
        capture = "capture-pane", "-peN", "-S", f"-{_HISTORY}", "-t", self._pane
        said = self._run(*capture, ";", "display", "-p", "-t", self._pane, facts, check=False)
        if not said:
            return TerminalScreen(open=False)
        *lines, last = said.removesuffix("\n").split("\n")
        attached, width, height, rows, visible, x, y, window, *windows = map(int, last.split())
        if size and not attached and size != (width, height):
            resize = "resize-window", "-t", self._pane, "-x", str(size[0]), "-y", str(size[1])
            # Or the window would keep this size when someone attaches.
            self._run(*resize, ";", "set", "-uw", "-t", self._pane, "window-size")
            return self.screen(None)
        return TerminalScreen(
            open=True,
            lines=tuple(lines),
            cursor_line=len(lines) - rows + y if visible else None,
            cursor_column=x if visible else None,
            window=window,
            windows=tuple(windows),
        )

    @property
    def _pane(self) -> str:
        return f"={self.session}:"

    def _run(self, *words: str, text: str = "", cwd: Path | None = None, check: bool = True) -> str:
        if cwd and not cwd.is_dir():
            raise Unavailable(f"The project's folder {cwd} is gone.", "Put it back.")
        env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        done = subprocess.run(
            [find_tmux(), "-u", "-S", self.socket, *words],
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=cwd,
            env=env | {"TIMON_HOME": str(self.socket.parent)},
        )
        if check and done.returncode:
            raise Unavailable(
                f"tmux failed: {done.stderr.strip()}.",
                f"Check your tmux.conf, and that {self.socket} is under 100 bytes long.",
            )
        return done.stdout
