"""Waking an orchestrator once, when all the chains that it launched have come to rest."""

from collections import defaultdict

from timon_core.foundation.json_values import to_json
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.why import explain
from timon_core.operations.missions import transcripts
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.conversations import orchestrator_returns
from timon_core.rules.conversations.orchestrator_returns import Return
from timon_core.rules.values import clip
from timon_core.store.board.ideas import IdeaRow
from timon_core.store.board.tasks import IS_OPEN, TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import AgentRow

_Batch = tuple[int, list[TaskRow], list[Why]]


def deliver(session: Session) -> bool:
    """Says whether any batch went out."""
    with session.reading() as tx:
        if not _ready(tx):
            return False
    with session.writing() as tx:
        for mission_id, tasks, left in _ready(tx):
            TaskRow.update(unreturned=False).where(TaskRow.id.in_([t.id for t in tasks])).execute()
            ended = (task for task in tasks if task.status in ("DONE", "BLOCKED"))
            if cards := sorted(map(_card, ended), key=lambda card: card.task_id):
                mission = MissionRow.by_id(mission_id)
                text = orchestrator_returns.batch(cards, left)
                transcripts.tell(tx, mission, text, kind="task_returns", returns=to_json(cards))
    return True


def _ready(tx: Transaction) -> list[_Batch]:
    news: dict[int, list[TaskRow]] = defaultdict(list)
    for task in TaskRow.having(unreturned=True):
        news[task.head().launched_by or 0].append(task)
    if not news:
        return []
    live_work, batches = LiveWork(tx), []
    at_work = {task.head().launched_by for task in live_work.tasks.values()}
    for mission_id in news.keys() - at_work - live_work.conversations.keys():
        heads = TaskRow.where(TaskRow.launched_by == mission_id, IS_OPEN)
        left = [explain(live_work, head, engine_running=True) for head in heads]
        if not any(map(orchestrator_returns.is_moving, left)):
            batches += [(mission_id, news[mission_id], left)]
    return batches


def _card(task: TaskRow) -> Return:
    outcome = orchestrator_returns.outcome_of(task.status, task.verdict, task.type)
    idea = IdeaRow.first(IdeaRow.id == task.todo_id)
    attention = task.comment if outcome == "changes_requested" else task.blocked_reason
    return Return(
        task_id=task.id,
        title=task.title,
        type=task.type,
        outcome=outcome,
        agent=AgentRow.by_id(task.run_by_id).name if task.run_by_id else None,
        at=task.updated_at,
        merged_sha=task.merged_sha,
        todo_id=task.todo_id,
        todo_progress=idea.progress if idea else None,
        summary=task.summary,
        attention=attention and clip(attention, 20_000),
        comment=task.comment and clip(task.comment, 20_000),
    )
