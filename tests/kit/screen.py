"""A real terminal with a shell in it: a tmux server of the test's own."""

import contextlib
import subprocess
import tempfile

from tests.kit.clock import wait_for


class Screen:
    def __init__(self, socket):
        self._socket = socket

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *map(str, words)]
        return subprocess.check_output(command, encoding="utf-8")

    def type(self, line):
        self.tmux("send-keys", "-l", line)
        self.press("Enter")

    def press(self, key):
        self.tmux("send-keys", key)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def text(self):
        """With all that has scrolled off the top."""
        return self.tmux("capture-pane", "-p", "-S", "-")

    def until(self, condition):
        """The first text that meets the condition."""
        try:
            return wait_for(lambda: condition(text := self.text()) and text)
        except AssertionError:
            raise AssertionError(f"The screen stayed:\n{self.text()}") from None

    def showing(self, *words):
        return self.until(lambda text: all(each in text for each in words))


@contextlib.contextmanager
def screen(columns=100, rows=30):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        opened = Screen(f"{folder}/tmux")
        shell = "env", "PS1=$ ", "LC_ALL=C.UTF-8", "sh", "-i"
        opened.tmux("new-session", "-d", "-x", columns, "-y", rows, *shell)
        try:
            opened.showing("$")
            yield opened
        finally:
            opened.tmux("kill-server")
