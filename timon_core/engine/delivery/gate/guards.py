"""Running the guards over a chain's commit, and holding it for a person."""

from collections.abc import Sequence

from timon_core.engine.delivery import held_merges
from timon_core.engine.step import Step
from timon_core.foundation.json_values import to_json
from timon_core.foundation.sealing import unseal
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.repository import Repository
from timon_core.operations.board import task_status
from timon_core.rules.delivery import merge_holds
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.submissions import amend, submission_of
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.secrets import SecretRow


def inspect(step: Step, repository: Repository, commit: str) -> tuple[Flag, ...]:
    """The flags are stored, so a commit is read once unless the project's policy changes."""
    with step.reading() as (_, task):
        project, known = ProjectRow.by_id(task.project_id), submission_of(task.head_id)
    if (known.inspected, known.policy) == (commit, project.policy):
        return known.found

    from timon_core.host.delivery.guards import flags_of  # Its parsers are slow to import.
    from timon_core.rules.delivery.guards.policy import Policy

    policy = Policy(
        check=project.check,
        setup=project.setup,
        prefix=project.prefix,
        protect=project.protect_globs,
        secrets=_vault(step),
        every_commit=project.merge_style != "squash" or project.by_request,
    )
    flags = tuple(flags_of(repository, start_of(step, repository, commit), commit, policy))
    with step.writing():
        amend(task.head_id, inspected=commit, policy=project.policy, flags=to_json(flags))
    return flags


def without_credentials(step: Step, messages: Sequence[str]) -> list[str]:
    """A title or a summary may quote a key, and Timon would commit it."""
    from timon_core.rules.delivery.guards.credentials import MESSAGE, in_text

    vault = _vault(step)
    return [message for message in messages if not in_text(MESSAGE, message, vault)]


def _vault(step: Step) -> dict[str, str]:
    with step.reading():
        rows = SecretRow.having("name", "sealed")
    return {row.name: unseal(step.home, row.sealed) for row in rows}


def start_of(step: Step, repository: Repository, commit: str) -> str:
    """The commit against which `commit` holds just the chain's work."""
    fork = lost_fork(step, repository, commit)
    return fork or repository.git("merge-base", repository.base_tip(), commit)


def lost_fork(step: Step, repository: Repository, commit: str) -> str | None:
    """Where the branch began, if the base has been rewritten since and lacks that commit."""
    with step.reading() as (_, task):
        worktree = worktree_of(task.head_id)
    if worktree is None or repository.is_made_of_base(worktree.fork):
        return None
    return worktree.fork if repository.git.holds(commit, worktree.fork) else None


def ask_person(tx: Transaction, merge: TaskRow) -> None:
    """People are notified once for each commit."""
    said, commit = submission_of(merge.head_id), str(merge.commit)
    cause = merge_holds.awaiting_approval(merge.head_id, commit, said.found)
    held_merges.put_on_hold(tx, merge, cause, seen=None)
    if said.told != commit:
        amend(merge.head_id, told=commit)
        news = f"waits: {cause.reason} {cause.hint}"
        facts = {"commit": commit, "flags": said.flags}
        task_status.announce(tx, merge.head(), "task.awaiting_approval", news, **facts)
