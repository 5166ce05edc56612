"""The morning after: a line for each chain, then what each changed or waits for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled, say
from timon_cli.views.budgets import cost, explain_cost
from timon_cli.views.tasks import flags, gist

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Report, ReportRow

_OUTCOME: dict[str, Style] = {"landed": "green", "done": "plain", "needs_you": "red"}


def chains(_: Timon, page: Report) -> None:
    from timon_core.rules.board import report as rules  # Or every command would load it.

    if page.markdown is not None:
        say(page.markdown.rstrip())
        return
    if page.items:
        layout.table([_row(chain, rules.doubt(chain)) for chain in page.items])
        unpriced = sorted({model for chain in page.items for model in chain.unpriced})
        explain_cost(any(chain.cost_estimated for chain in page.items), unpriced)
    else:
        say("No task is open, and none has ended in that time.")
    for note in rules.notes(page):
        say()
        layout.paragraph(note, style="yellow")
    for title, rows in rules.sections(page.items):
        if told := [r for r in rows if r.summary or r.repairs or r.flags or _is_open(r)]:
            layout.heading(title)
        for row in told:
            _details(row)


def _is_open(chain: ReportRow) -> bool:
    return chain.outcome not in ("landed", "done")


def _details(chain: ReportRow) -> None:
    indent = "    "
    layout.paragraph(chain.title, lead=Styled(f"  #{chain.task_id} ", "bold"))
    if chain.summary:
        layout.paragraph(chain.summary, lead=indent)
    for summary in chain.repairs:
        layout.paragraph(summary, lead=Styled(f"{indent}Repair: ", "dim"))
    flags(chain.flags, indent=indent)
    if _is_open(chain):
        layout.paragraph(gist(chain.task_id, chain.reason), lead=indent, style="yellow")
        layout.paragraph(chain.hint, lead=indent)


def _row(chain: ReportRow, doubt: str) -> dict[str, object]:
    diff, has_run = chain.diff, chain.rounds or chain.unpriced or chain.cost_usd is not None
    spent = cost(chain.cost_usd, estimated=chain.cost_estimated, unpriced=chain.unpriced)
    return {
        "id": chain.task_id,
        "outcome": Styled(chain.outcome.replace("_", " "), _OUTCOME.get(chain.outcome, "yellow")),
        "commit": (chain.merged_sha or "")[:10],
        "check": Styled(doubt, "yellow"),
        "ran": Styled("unconfined" * chain.unconfined, "yellow"),
        "files": diff and diff.files,
        "lines": diff and f"+{diff.insertions} -{diff.deletions}",
        "rounds": chain.rounds or None,
        "cost": spent if has_run else None,
        "project": chain.project,
        "title": chain.title,
    }
