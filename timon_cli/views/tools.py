"""A project's browser and its index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Styled, say
from timon_core import Timon

if TYPE_CHECKING:
    from timon_core.records import Browser, Index, Match
    from timon_core.rules.values import Page


def browser(_: Timon, browser: Browser) -> None:
    state = f"running{', confined' * browser.confined}" if browser.running else "not running"
    say(f"The browser of {browser.project} is {state}.")
    for page in browser.pages:
        say(f"  {page}")


def index(_: Timon, index: Index) -> None:
    if index.engine is None:
        say(f"{index.project} has no index. Build one with `timon index update {index.project}`.")
    elif index.engine == "grepai":
        say(f"The missions of {index.project} use the index that grepai keeps in its folder.")
    else:
        state = f"as of {index.commit[:8]}" if index.commit else "and is unfinished"
        size = f"{index.pieces} pieces of {index.files} files"
        say(f"The index of {index.project} has {size}, {state}.")
        if index.embedded is not None:
            say(f"New pieces: {index.embedded}.")


def matches(_: Timon, found: Page[Match]) -> None:
    for match in found.items:
        place = f"{match.path}:{match.start_line}-{match.end_line}"
        say(Styled(place, "bold"), Styled(f"  {match.score:.2f}", "dim"))
        layout.quoted("\n".join(match.text.split("\n")[:4]))
    if not found.items:
        say("The index holds no text.")
