"""A project's terminal."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Terminal, TerminalScreen


def screen(_: Timon, shown: TerminalScreen) -> None:
    plain = (re.sub(r"\x1b\[[0-9;:]*m", "", line).rstrip() for line in shown.lines)
    say("\n".join(plain).rstrip() if shown.open else "The terminal is closed.")


def typed(_: Timon, typed_in: Terminal) -> None:
    say(f"It is typed in the terminal {typed_in.session}.")


def opened(terminal: Terminal) -> None:
    layout.paragraph(f"On the machine that holds the home, attach with `{terminal.command}`.")


def closed(_: Timon, terminal: Terminal) -> None:
    say(f"The terminal {terminal.session} is closed.")
