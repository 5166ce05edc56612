"""The missions that may share a CLI's session."""

from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow


def at_same_work(mission: MissionRow) -> list[MissionRow]:
    """Those of its task, and of its chain's tasks of that type, oldest first. It is among them."""
    if mission.task_id is None:
        return [mission]
    task = TaskRow.by_id(mission.task_id)
    steps = TaskRow.having("id", chain_id=task.head_id, type=task.type)
    head = TaskRow.having("id", id=task.head_id, type=task.type)
    return MissionRow.having(task_id=[each.id for each in (*head, *steps)])


def is_same_party(one: MissionRow, other: MissionRow) -> bool:
    """A session lies where its CLI runs, and holds what its agent and its account may see."""
    names = ("agent_id", "account_id", "backend", "pool")
    return all(getattr(one, name) == getattr(other, name) for name in names)


def in_session(mission: MissionRow) -> list[MissionRow]:
    """All that work in its session. The first began it, and its folders bear that one's name."""
    if mission.session_id is None:
        return [mission]
    alike = (each for each in at_same_work(mission) if is_same_party(each, mission))
    return [each for each in alike if each.session_id == mission.session_id] or [mission]
