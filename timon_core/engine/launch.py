"""The command that starts one turn of an agent."""

import re
from pathlib import Path
from typing import Any, Literal

from timon_core.backends import driver_for
from timon_core.backends.driver import Turn
from timon_core.engine.step import Step
from timon_core.engine.turns import open_spend
from timon_core.foundation.callers import issue_token, revoke_mission_tokens
from timon_core.host.git import printable
from timon_core.host.jobs import Command, Job
from timon_core.host.repository import remove_folder
from timon_core.host.worktree import WorkFolder
from timon_core.operations.delivery.checkouts import work_folder
from timon_core.operations.missions.logs import conversation
from timon_core.rules import briefs
from timon_core.rules.agents import TRUST_OF
from timon_core.rules.errors import Unavailable
from timon_core.store.agents import AgentRow
from timon_core.store.attachments import AttachmentRow, attachments_of
from timon_core.store.backends import backend_named
from timon_core.store.cards import card
from timon_core.store.missions import MissionRow, RunRow

_SKILLS = Path(__file__).parent.parent / "skills"
_PURPOSES: dict[str, Literal["check", "read"]] = {"review": "check", "research": "read"}


def turn_command(step: Step, mission: MissionRow, job: Job, binary: str) -> Command:
    with step.writing() as (tx, row):
        task, head, project = card(row), card(row.head()), row.project()
        agent = AgentRow.by_id(mission.agent_id).record()
        backend = backend_named(mission.backend)
        earlier = RunRow.where(RunRow.mission_id == mission.id, RunRow.ended_at.is_null(False))
        repairs = [each for each in row.steps() if each.type == "code" and each.id < task.id]
        settings = tx.settings
        open_spend(tx, mission, row)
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
    git_folders: list[Path] = []
    if row.in_worktree:
        work = work_folder(step.session, head.id)
        cwd, conflicts = work.cwd, [printable(path) for path in work.unmerged()]
        cwd.mkdir(parents=True, exist_ok=True)  # The base may not have this subfolder yet.
        git_folders = _git_folders(work)
    elif project is None or project.cwd is None:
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
        attachments=[str(path) for path in _hand_out(step, {head.id, task.id})],
        earlier_findings=[each.description for each in repairs if task.type == "review"],
    )
    prompt = briefs.prompt(brief)
    if mission.session_id:
        prompt = briefs.reminder(task)
    elif earlier:  # It keeps no session, or has lost it.
        recalled = briefs.recalled(conversation(step.home, earlier, backend))
        prompt = f"{briefs.reminder(task)}\n{prompt}\n{recalled}"
    driver = driver_for(backend)
    skills = ["timon-task", *["timon-worktree"] * row.in_worktree]
    way_in = {"TIMON_URL": step.url} if step.url else {"TIMON_HOME": str(step.home.path)}
    way_in |= {"TIMON_TOKEN": token, "TIMON_MISSION_ID": str(mission.id)}
    about = {"TIMON_TASK_ID": str(task.id), "TIMON_TASK_TYPE": task.type}
    invocation = driver.invocation(
        Turn(
            binary=binary,
            folder=job.folder,
            cwd=cwd,
            env={
                **step.environment(project, *driver.variables),
                **way_in,
                **about,
                "TIMON_MODEL": mission.model or "",
                "PWD": str(cwd),
            },
            instructions="\n\n".join(
                filter(None, [agent.system_prompt, *(_skill(step, name) for name in skills)])
            ),
            prompt=prompt,
            resume=mission.session_id,
            model=mission.model,
            trust=TRUST_OF[mission.permission_mode],
            purpose=_PURPOSES.get(task.type, "edit"),
            check=brief.check,
            grants=mission.grants,
            readable=[step.home.attachments(task.id)] if brief.attachments else [],
            git_folders=git_folders,
            mcp_servers={"timon": _mcp_server(step, way_in)},
        )
    )
    return Command(
        argv=invocation.argv,
        cwd=cwd,
        env=invocation.env,
        stdin=invocation.stdin,
        timeout=settings.turn_timeout_ms / 1000,
        one_stream=False,
        # A program of the user's may well say nothing until it has finished.
        silence=None if backend.command else settings.silence_timeout_ms / 1000,
        last_words=invocation.last_words,
    )


def _git_folders(work: WorkFolder) -> list[Path]:
    """With all of `refs` the agent could move the base, so it gets its own branch's folder."""
    own = work.git.git_dir()
    common, refs = own.parent.parent, Path("refs/heads", work.branch).parent
    folders = [work.folder, own, common / "objects", common / refs, common / "logs" / refs]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return folders


def _hand_out(step: Step, task_ids: set[int]) -> list[Path]:
    """Fresh copies for each turn, each in a folder of its own since names may recur."""
    folder = step.home.attachments(step.task_id)
    remove_folder(folder)
    paths = []
    with step.reading():
        for each in attachments_of(task_ids):
            paths += [folder / str(each.id) / each.name]
            paths[-1].parent.mkdir(parents=True)
            paths[-1].write_bytes(AttachmentRow.by_id(each.id).content)
    return paths


def _skill(step: Step, name: str) -> str:
    """A skill's text without its front matter. The user's copy in the home comes first."""
    own = step.home.skills / name / "SKILL.md"
    text = (own if own.is_file() else _SKILLS / name / "SKILL.md").read_text("utf-8-sig")
    return re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL).strip()


def _mcp_server(step: Step, way_in: dict[str, str]) -> dict[str, Any]:
    if step.url:
        bearer = {"Authorization": f"Bearer {way_in['TIMON_TOKEN']}"}
        return {"type": "http", "url": f"{step.url}/mcp/timon", "headers": bearer}
    launcher = str(step.home.bin / "timon")
    return {"type": "stdio", "command": launcher, "args": ["mcp", "serve"], "env": way_in}
