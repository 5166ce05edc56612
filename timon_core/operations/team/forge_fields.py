"""Turning what a caller says about a project's forge into its columns."""

from pathlib import Path
from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.commands import Git
from timon_core.rules.access import permissions
from timon_core.rules.access.network_addresses import origin_of
from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.rules.forges import tokens
from timon_core.rules.forges.locations import place_of
from timon_core.store.delivery.queue_entries import EntryRow, published_merges
from timon_core.store.forges.polls import PollRow, nudge
from timon_core.store.forges.pulls import live_pulls
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.secrets import HolderRow, secret_named

FIELDS = ("forge", "forge_url", "forge_repo", "forge_secret", "issue_label")
_PLACE = FIELDS[:3]


def completed(fields: dict[str, Any], row: ProjectRow, git_dir: str | None) -> dict[str, Any]:
    """With what the remote says. It is read once, so that no edit of it redirects the token."""
    if not (git_dir and fields.keys() & {*FIELDS}):
        return fields
    now = {name: getattr(row, name) for name in (*FIELDS, "remote")} | fields
    if now["forge"] is None:
        if wanting := next((name for name in FIELDS if fields.get(name)), None):
            raise InvalidInput(
                f"--{wanting.replace('_', '-')} is for a project with a forge.",
                "Also give --forge github, gitlab or gitea.",
            )
        return fields | dict.fromkeys(FIELDS) if row.forge else fields
    if not fields.keys() & {*_PLACE}:
        return fields
    git = Git(Path(git_dir))
    remote = now["remote"] or _only_remote(git("remote").split())
    said = now if now["forge"] == row.forge else fields
    address = git("remote", "get-url", remote)
    place = place_of(now["forge"], address, said.get("forge_url"), said.get("forge_repo"))
    return fields | {"remote": remote, "forge_url": place.url, "forge_repo": place.repo}


def _only_remote(known: list[str]) -> str:
    if "origin" in known or len(known) == 1:
        return "origin" if "origin" in known else known[0]
    raise InvalidInput(
        f"A forge needs a remote, and the repository has {some(known) or 'none'}.",
        "Name one with --remote." if known else "Add it with `git remote add origin URL`.",
    )


def follow(tx: Transaction, row: ProjectRow, before: dict[str, Any]) -> None:
    """Once the row is written. `before` holds its earlier columns."""
    changed = {name for name in FIELDS if getattr(row, name) != before.get(name)}
    if row.forge:
        _check(tx, row, changed)
    if "issue_label" in changed:
        row.change(issue_account_id=tx.caller.account_id if row.issue_label else None)
    if not changed.isdisjoint(_PLACE):
        _forget_place(row)
    if changed and row.forge:
        nudge(row.id)


def _check(tx: Transaction, row: ProjectRow, changed: set[str]) -> None:
    if row.publish:
        raise InvalidInput(
            "A project has a forge or a publish command, not both.",
            "Also give --clear publish or --clear forge.",
        )
    if not row.remote:
        raise InvalidInput("A project with a forge needs a remote.", "Also give --clear forge.")
    if row.forge_secret and changed & {"forge_secret", "forge_url"}:
        permissions.require(tx.caller, "secrets:manage")  # It decides where a secret is sent.
        secret, place = secret_named(row.forge_secret), row.place()
        row.change(forge_secret=secret.name)
        if HolderRow.find(secret_id=secret.id):
            raise tokens.shared_with_agents(secret.name, row.slug)
        own = str(origin_of(place.url))
        if secret.hosts and {own, f"api.{own}"}.isdisjoint(secret.hosts):
            raise Conflict(
                f"The secret {secret.name} is for {some(secret.hosts)}, not {place.host}.",
                "Name another, or correct --forge-url.",
            )
    passed = set(row.pass_env).intersection(tokens.VARIABLES[str(row.forge)])
    if passed and not row.forge_secret:
        raise tokens.shared_with_agents(min(passed), row.slug)
    alike = ProjectRow.having(forge_url=row.forge_url, forge_repo=row.forge_repo)
    for other in alike if row.issue_label else ():
        if other.id != row.id and (other.issue_label or "").lower() == str(row.issue_label).lower():
            raise Conflict(
                f"Another project takes the issues with the label {show(row.issue_label)}.",
                "Choose another label, or each issue would become two tasks.",
            )


def _forget_place(row: ProjectRow) -> None:
    """A number means nothing elsewhere. A repository that was renamed has the branch's request."""
    PollRow.delete().where(PollRow.project_id == row.id).execute()
    for pull in live_pulls(row.id):
        if row.forge:
            pull.change(state="opening", number=None, earlier=0, asked=pull.asked + 1)
        else:
            pull.delete_instance()
    waiting = [merge.id for merge in published_merges() if merge.project_id == row.id]
    EntryRow.update(hold=None).where(EntryRow.task_id.in_(waiting)).execute()
