"""The manual."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Styled, note, say
from timon_core import Timon

if TYPE_CHECKING:
    from timon_core.records import ManualPage, Passage
    from timon_core.rules.values import Page


def passages(_: Timon, found: Page[Passage]) -> None:
    for passage in found.items:
        say(Styled(passage.page, "bold"))
        layout.paragraph(passage.snippet, lead="  ")
    if found.items:
        note(f"Read one with `timon docs read {found.items[0].page}`.")
    else:
        say("The manual has none of these words. `timon docs read` lists its pages.")


def page(_: Timon, page: ManualPage) -> None:
    say(page.text.rstrip())
