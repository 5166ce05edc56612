"""What was spent, and on what."""

from datetime import UTC, datetime

from timon_core.foundation.transaction import Transaction
from timon_core.rules.board.usage import AgentUsage, ModelUsage, ProjectUsage, TaskUsage, Usage
from timon_core.store.board.tasks import TaskRow
from timon_core.store.board.usage import SpendRow, total_used, used_by
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.projects import slugs, within


def usage(tx: Transaction, *, since: datetime | None, project: str | None, limit: int) -> Usage:
    wanted = within(tx.caller, SpendRow.project_id, project)
    if since is not None:
        since = tx.settings.zoned(since)
        wanted += [SpendRow.at >= since.astimezone(UTC)]
    projects = used_by([SpendRow.project_id], *wanted)
    agents = used_by([SpendRow.agent_id], *wanted)
    models = used_by([SpendRow.backend, SpendRow.model], *wanted)
    tasks = used_by([SpendRow.task_id, SpendRow.chain_id], *wanted)

    listed = TaskRow.id.in_([id for (id, _), _ in tasks[:limit]])
    visible = TaskRow.select(TaskRow.id, TaskRow.title).where(
        listed, *within(tx.caller, TaskRow.project_id)
    )
    titles = {task.id: task.title for task in visible}
    slug_of = slugs(id for (id,), _ in projects)
    return Usage(
        since=since,
        total=total_used(*wanted),
        projects=tuple(ProjectUsage(project=slug_of.get(id), used=u) for (id,), u in projects),
        agents=tuple(AgentUsage(agent=AgentRow.by_id(id).name, used=u) for (id,), u in agents),
        models=tuple(ModelUsage(backend=b, model=m, used=u) for (b, m), u in models),
        tasks=tuple(
            TaskUsage(task_id=id, chain_id=head, title=titles.get(id), used=u)
            for (id, head), u in tasks[:limit]
        ),
        unlisted_tasks=len(tasks[limit:]),
    )
