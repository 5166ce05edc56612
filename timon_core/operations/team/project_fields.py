"""Turning what a caller says about a project into its row."""

from pathlib import Path
from typing import Any

from timon_core.foundation.callers import MemberRow
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.commands import Git
from timon_core.host.team.repository_location import locate
from timon_core.operations.access.users import account_named
from timon_core.operations.team import forge_fields
from timon_core.operations.team.agent_fields import hire
from timon_core.operations.team.agent_limits import check_pair, giver_of
from timon_core.operations.team.confinement import check_new_folder
from timon_core.operations.team.workspaces import workspace_named
from timon_core.rules.access import escalation, permissions
from timon_core.rules.board.agent_choice import MAIN_AGENT, ORCHESTRATOR
from timon_core.rules.confinement.policy import OPENING_FIELDS
from timon_core.rules.delivery import remotes
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.team.projects import read_hosts
from timon_core.store.missions.missions import chains_of
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.projects import ProjectRow, project_holding

_SHARING = ("remote", "push", "landing", "publish", *forge_fields.FIELDS)
_GUARDING = ("approval", "protect")
_SCRIPTS = ("check", "setup", "preview")
_FILES = ("setup_inputs", "copy", "keep")
_NEED_GIT = ("base", *_SHARING, *_GUARDING, "merge_style", *_SCRIPTS, *_FILES)
_OF_THE_HOST = (*_NEED_GIT, "pass_env", "allow", "allow_host")


def location(cwd: str, base: str | None) -> dict[str, Any]:
    """The columns that say where a project lies. Uses git, so it comes before the transaction."""
    try:
        folder = Path(cwd).expanduser().resolve()
        exists = folder.is_dir()
    except (OSError, RuntimeError):
        exists = False
    if not exists:
        raise InvalidInput(f"There is no folder {show(cwd)}.", "Give an existing folder's path.")
    found = locate(folder, base)
    return {"cwd": str(folder), **(found._asdict() if found else {})}


def check_remote(git_dir: str | None, remote: str | None) -> None:
    if git_dir and remote and remote not in (known := Git(Path(git_dir))("remote").split()):
        others = f", or use {some(known)}" if known else ""
        raise InvalidInput(
            f"The repository has no remote {show(remote)}.",
            f"Add it with `git remote add {remote} URL`{others}.",
        )


def check_rights(tx: Transaction, fields: dict[str, Any], *, new: bool) -> None:
    touched = [name for name, value in fields.items() if value or not new]
    of_the_host = [name for name in touched if name in _OF_THE_HOST]
    under_review = bool(chains_of(tx.caller))
    escalation.check_host_settings(giver_of(tx), of_the_host, under_review=under_review)
    if set(touched) & set(_GUARDING):
        permissions.require_person(tx.caller, "choose which work waits for a person")
    if set(touched) & set(forge_fields.FIELDS):
        permissions.require_person(tx.caller, "choose a project's forge")
    opening = [name for name in touched if name in OPENING_FIELDS]
    if opening and tx.home.confined.exists():
        permissions.require_person(tx.caller, f"set a confined project's {some(opening)}")
    if "members" in touched:
        permissions.require_person(tx.caller, "choose a project's members")


def check_place(session: Session, place: dict[str, Any]) -> None:
    """A new project opens its folder to agents, so it may not be a way into a closed one."""
    if cwd := place.get("cwd"):
        with session.reading() as tx:
            escalation.check_project_folder(tx.caller, cwd, str(session.home.path))
            holder = project_holding(cwd)
            permissions.require_project(tx.caller, holder.id if holder else None)
        check_new_folder(session, cwd, place.get("git_dir"))


def write(tx: Transaction, row: ProjectRow, fields: dict[str, Any], place: dict[str, Any]) -> None:
    """`fields` are the arguments that were given, and `place` comes from `location`."""
    values, before = dict(fields), dict(row.__data__)
    wanting = [name for name in _NEED_GIT if values.get(name)]
    if wanting and not (place.get("git_dir") or row.git_dir):
        where = place.get("cwd") or row.cwd or "A project with no folder"
        raise InvalidInput(
            f"{where} is not in a git repository, so it has no {wanting[0]}.",
            "Run `git init` and make a commit there, or leave that out.",
        )
    remotes.check_push(values.get("remote", row.remote), push=values.get("push", row.push))
    check_pair(tx, values, row, "fallback_")
    create = values.pop("create_workspace", False)
    if name := values.pop("workspace", None):
        values["workspace_id"] = workspace_named(tx, name, create=create).id
    for globs in values.keys() & {"copy", "keep", "protect"}:
        values[f"{globs}_globs"] = values.pop(globs)
    if "allow_host" in values:
        values["allow_host"] = read_hosts(values["allow_host"])
    if "members" in values:
        MemberRow.delete().where(MemberRow.project_id == row.id).execute()
        for account_id in {account_named(name).id for name in values.pop("members")}:
            MemberRow.create(project_id=row.id, account_id=account_id)
    with_orchestrator = values.pop("with_orchestrator", False)
    values.pop("base", None)
    if values or place:
        row.change(**values, **place)
    forge_fields.follow(tx, row, before)
    if with_orchestrator:
        _add_orchestrator(tx, row)


def _add_orchestrator(tx: Transaction, project: ProjectRow) -> None:
    if project.cwd is None:
        raise InvalidInput("An orchestrator needs a folder to work in.", "Give the project a cwd.")
    if not AgentRow.first(AgentRow.role == ORCHESTRATOR, AgentRow.project_id == project.id):
        hire(tx, f"{project.slug}.{MAIN_AGENT}", ORCHESTRATOR, project.id)
