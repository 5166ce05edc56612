"""Ideas follow the work that carries them out."""

from typing import Any, cast

from timon_core.foundation.transaction import Transaction
from timon_core.rules.board import ideas as rules
from timon_core.store.board.ideas import IdeaRow, linked_tasks


def announce_idea(tx: Transaction, idea: IdeaRow, kind: str, news: str, **data: Any) -> None:
    """No event holds an idea's text: that may be private to its account."""
    tx.record(
        kind,
        f"Idea #{idea.id} {news}",
        project_id=idea.project_id,
        private_to=None if idea.project_id else idea.account_id,
        todo_id=idea.id,
        **data,
    )


def follow_work(tx: Transaction, idea_id: int | None) -> None:
    if idea_id is None:
        return
    idea, tasks = IdeaRow.by_id(idea_id), linked_tasks([idea_id])[idea_id]
    progress = rules.progress_after_work(cast(Any, idea.progress), tasks)
    landed, linked = rules.tally(tasks)
    if progress == idea.progress and progress != "partial":
        return
    idea.change(progress=progress, updated_at=tx.now)
    count = f" ({landed}/{linked} landed)" if linked > 1 else ""
    kind = "idea.done" if progress == "done" else "idea.progressed"
    announce_idea(tx, idea, kind, f"is {progress}{count}", landed=landed, linked=linked)
