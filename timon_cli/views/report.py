"""The morning after: a line for each chain, then why the others have not landed."""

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
    if page.items:
        layout.table([_row(chain) for chain in page.items])
        unpriced = sorted({model for chain in page.items for model in chain.unpriced})
        explain_cost(any(chain.cost_estimated for chain in page.items), unpriced)
    else:
        say("No task is open, and none has ended in that time.")
    for base in page.bases:
        if base.ahead or base.behind:
            say()
            layout.paragraph(
                f"{base.project}: {base.base} is {base.ahead} ahead of {base.remote}/{base.base} "
                f"and {base.behind} behind, as of the last fetch."
            )
    for record in page.checks:
        if record.flakes:
            say()
            layout.paragraph(
                f"{record.project}: {record.flakes} of the last {record.runs} check runs were "
                f"flakes, so a failure is tried up to {record.tries} times.",
                style="yellow",
            )
    for chain in page.items:
        is_over = chain.outcome in ("landed", "done")
        if chain.flags or not is_over:
            say()
            layout.paragraph(chain.title, lead=Styled(f"#{chain.task_id} ", "bold"))
            flags(chain.flags, indent="  ")
        if not is_over:
            layout.paragraph(gist(chain.task_id, chain.reason), lead="  ", style="yellow")
            layout.paragraph(chain.hint, lead="  ")


def _row(chain: ReportRow) -> dict[str, object]:
    diff, has_run = chain.diff, chain.rounds or chain.unpriced or chain.cost_usd is not None
    spent = cost(chain.cost_usd, estimated=chain.cost_estimated, unpriced=chain.unpriced)
    unchecked = chain.outcome == "landed" and not chain.checked
    doubt = "not verified" if chain.verified is False else "not checked" if unchecked else ""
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
