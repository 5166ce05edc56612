"""The list of all that needs the user."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Styled
from timon_cli.views.tasks import gist, numbers

if TYPE_CHECKING:
    from timon_core.records import Inbox, Need

_NAMED = 10  # Of the other tasks that one cure frees.


def needs(inbox: Inbox) -> None:
    if inbox.needs:
        layout.heading(f"Needs you ({len(inbox.needs)})")
    width = max((len(need.kind) for need in inbox.needs), default=0)
    for need in inbox.needs:
        _entry(need, f"  {need.kind.replace('_', ' '):{width}}  ")
    if inbox.needs and inbox.unlisted:
        rest = f"Open tasks not looked at: {inbox.unlisted:,}. See `timon task list`."
        layout.paragraph(rest, lead="  ", style="dim")


def _entry(need: Need, kind: str) -> None:
    indent, title, reason = " " * len(kind), need.title, need.reason
    if need.task_ids:
        title, reason = f"#{need.task_ids[0]} {title}", gist(need.task_ids[0], reason)
    where = f" ({need.project})" if need.project else ""
    layout.paragraph(title + where, lead=Styled(kind, "dim"), style="bold")
    layout.paragraph(reason, lead=indent, style="yellow")
    if others := need.task_ids[1:]:
        more = f" and {len(others) - _NAMED} more" if len(others) > _NAMED else ""
        layout.paragraph(f"It also holds {numbers(others[:_NAMED])}{more}.", lead=indent)
    layout.paragraph(need.hint, lead=indent)
