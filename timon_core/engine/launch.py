"""The command that starts one turn of an agent."""

from pathlib import Path
from typing import Any

from timon_core.backends import driver_for
from timon_core.backends.driver import Turn
from timon_core.engine.step import Step
from timon_core.foundation.callers import issue_token, revoke_mission_tokens
from timon_core.host.git import printable
from timon_core.host.jobs import Command, Job
from timon_core.operations.delivery.checkouts import work_folder
from timon_core.rules import briefs
from timon_core.rules.errors import Unavailable
from timon_core.rules.tasks import may_edit
from timon_core.store.agents import AgentRow, backend_named
from timon_core.store.missions import MissionRow

_SKILLS = Path(__file__).parent.parent / "skills"


def turn_command(step: Step, mission: MissionRow, job: Job) -> Command:
    with step.writing() as (tx, row):
        task, head, project = row.record(), row.head().record(), row.project()
        agent = AgentRow.by_id(mission.agent_id).record()
        driver = driver_for(backend_named(mission.backend))
        repairs = [each for each in row.steps() if each.type == head.type and each.id < task.id]
        timeout_ms = tx.settings.turn_timeout_ms
        # An engine may have died after making a token and before starting the process.
        revoke_mission_tokens(mission.id, tx.now)
        _, token = issue_token(
            account_id=mission.account_id,
            label=agent.name,
            mission_id=mission.id,
            task_id=task.id,
            project_id=row.project_id,
            created_at=tx.now,
        )

    conflicts: list[str] = []
    if row.in_chain:
        work = work_folder(step.session, head.id)
        cwd, conflicts = work.cwd, [printable(path) for path in work.unmerged()]
        cwd.mkdir(parents=True, exist_ok=True)  # The base may not have this subfolder yet.
    elif project is None:
        cwd = step.home.scratch(f"agent-{agent.id}")
        cwd.mkdir(parents=True, exist_ok=True)
    elif not (cwd := Path(project.cwd)).is_dir():
        raise Unavailable(f"The project's folder {cwd} is gone.", "Put it back.")

    brief = briefs.Brief(
        task=task,
        head=head,
        folder=str(cwd),
        base=project.base if project else None,
        check=project.check if project else None,
        setback=row.setback,
        conflicts=conflicts,
        earlier_findings=[each.description for each in repairs if task.type == "review"],
    )
    skills = ["timon-task", *["timon-worktree"] * row.in_chain]
    way_in = {"TIMON_URL": step.url} if step.url else {"TIMON_HOME": str(step.home.path)}
    way_in |= {"TIMON_TOKEN": token, "TIMON_MISSION_ID": str(mission.id)}
    about = {"TIMON_TASK_ID": str(task.id), "TIMON_TASK_TYPE": task.type}
    invocation = driver.invocation(
        Turn(
            folder=job.folder,
            cwd=cwd,
            env={
                **step.environment(project, *driver.variables),
                **way_in,
                **about,
                "TIMON_MODEL": mission.model or "",
                "PWD": str(cwd),
            },
            instructions="\n\n".join(filter(None, [agent.system_prompt, *map(_skill, skills)])),
            brief=briefs.prompt(brief),
            reminder=briefs.reminder(task) if mission.turn > 1 else None,
            session_id=mission.session_id,
            model=mission.model,
            permission_mode=agent.permission_mode,
            may_edit=may_edit(task.type),
            check=brief.check,
            grants=[*(project.allow if project else ()), *agent.allowed_tools],
            mcp_servers={"timon": _mcp_server(step, way_in)},
        )
    )
    return Command(
        argv=invocation.argv,
        cwd=cwd,
        env=invocation.env,
        stdin=invocation.stdin,
        timeout=timeout_ms / 1000,
        one_stream=False,
    )


def _skill(name: str) -> str:
    """A skill's text without its front matter."""
    return (_SKILLS / name / "SKILL.md").read_text("utf-8").split("---\n", 2)[2].strip()


def _mcp_server(step: Step, way_in: dict[str, str]) -> dict[str, Any]:
    if step.url:
        bearer = {"Authorization": f"Bearer {way_in['TIMON_TOKEN']}"}
        return {"type": "http", "url": f"{step.url}/mcp/timon", "headers": bearer}
    launcher = str(step.home.bin / "timon")
    return {"type": "stdio", "command": launcher, "args": ["mcp", "serve"], "env": way_in}
