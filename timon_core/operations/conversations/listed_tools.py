"""What decides which of Timon's tools a caller is listed, and which it may not reach."""

from timon_core.foundation.session import Session
from timon_core.operations.team.grants import permissions_on_base
from timon_core.rules.cards.commands import prompts
from timon_core.rules.conversations.conversations import Toolset, Work
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, calling_mission


def toolset_of_caller(session: Session) -> Toolset:
    with session.reading() as tx:
        if (own := calling_mission(tx.caller)) is None:
            return Toolset(complete=True, work=None, permission_prompt=False, excluded_tools=())
        complete, work = tx.settings.list_all_tools == 1, _work_of(own)
        project, excluded = own.project(), own.agent().excluded_tools
    # Behind `tool_call` the CLI asks nobody, so what the repository leaves to a person counts too.
    denied = permissions_on_base(session.home, project, asks=False).deny
    return Toolset(
        complete=complete,
        work=work,
        permission_prompt=prompts(own.backend, driven=own.driven),
        excluded_tools=(*excluded, *denied),
    )


def _work_of(mission: MissionRow) -> Work:
    if mission.task_id is not None:
        lands = TaskRow.by_id(mission.task_id).head().pipeline == "code-self"
        return "code-self" if lands else "task"
    if "timon-setup" in mission.extra_skills:
        return "setup"
    if "timon-tour" in mission.extra_skills:
        return "tour"
    return "conversation" if mission.driven else "errand"
