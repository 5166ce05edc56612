"""Manual landing: hand a checked branch to people, and see what they do with it."""

import attrs

from timon_core.engine.delivery import held_merges
from timon_core.engine.step import Step, environment
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.landed_work import Found, bringer, find_squash, span_of_rewrite
from timon_core.host.delivery.local_base import fingerprint
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.host.missions.jobs import Command, Job
from timon_core.host.missions.shell import script_command
from timon_core.operations.board import task_status
from timon_core.operations.board.chain_stop import at_work_on
from timon_core.operations.delivery.worktree_lifecycle import open_worktree, tell_of_unapproved
from timon_core.rules.delivery import remotes
from timon_core.rules.delivery.landings import Arrival
from timon_core.rules.delivery.merge_holds import Hold
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import EntryRow, entry_of
from timon_core.store.delivery.worktrees import branch_of
from timon_core.store.team.projects import ProjectRow


def push(
    step: Step, project: ProjectRow, repository: SharedRepository, commit: str, branch: str
) -> Hold | None:
    """Gives git's refusal, if any."""
    with step.reading() as (tx, task):
        timeout_ms = tx.settings.check_timeout_ms
    target = f"{repository.remote}/{branch}"
    job, ended = step.script(
        f"push {commit}",
        f"push of {commit[:10]} to {target}",
        lambda _: repository.push_command(commit, branch, _signed_in(step, project), timeout_ms),
    )
    what = f"The push to {target} {ended}"
    if ended.ok:
        return None
    return remotes.remote_failed(
        task.head_id, what, job.output(), of_branch=branch != repository.base
    )


def _signed_in(step: Step, project: ProjectRow) -> dict[str, str]:
    return environment(step.home, project, *remotes.SIGN_IN)


def publish(step: Step, project: ProjectRow, repository: Repository) -> None:
    with step.reading() as (_, task):
        branch, commit, entry = branch_of(task.head_id), str(task.commit), entry_of(task.id)
    begun = step.begun(f"push {commit}") or step.begun(f"publish {commit}")
    if entry.state != "published" or begun or needs_publishing_again(repository, branch, commit):
        put_on_branch(step, task.head_id, commit)
        failure = None
        if project.push and isinstance(repository, SharedRepository):
            failure = push(step, project, repository, commit, branch)
        result = failure or (project.publish and _run(step, project, repository, commit))
        if isinstance(result, Hold):
            hold_unpublished(step, repository, entry, result)
            return
        with step.writing() as (tx, task):
            entry.change(state="published", link=result or entry.link)
            news = f"is published: {entry.link or branch}"
            task_status.announce(tx, task.head(), "task.published", news, link=entry.link)
            _await_merge(tx, task, repository, entry)
        return
    with step.writing() as (tx, task):
        _await_merge(tx, task, repository, entry)


def hold_unpublished(step: Step, repository: Repository, entry: EntryRow, cause: Hold) -> None:
    seen = fingerprint(repository, ())
    with step.writing() as (tx, merge):
        entry.change(state="queued")
        held_merges.hold(tx, merge, cause, seen)


def _await_merge(tx: Transaction, merge: TaskRow, repository: Repository, entry: EntryRow) -> None:
    id = merge.head_id
    held_merges.hold(
        tx, merge, remotes.awaits_merge(id, branch_of(id), repository.base, entry.link), None
    )


def needs_publishing_again(repository: Repository, branch: str, commit: str) -> bool:
    """The remote lacks the branch, and not because a merge has deleted it."""
    if not (isinstance(repository, SharedRepository) and repository.missing([branch])):
        return False
    return repository.fetch() is None and find_merge(repository, branch, commit) is None


def put_on_branch(step: Step, head_id: int, commit: str) -> None:
    """A reviewer may have committed beyond what it approved, and a group has no branch yet."""
    with at_work_on(step.home, head_id):
        with step.reading():  # A person may have taken the worktree over by now.
            pass
        work = open_worktree(step.session, head_id)
        if work.tip() != commit and (rescued := work.reset_to(commit, head_id)):
            with step.writing() as (tx, task):
                tell_of_unapproved(tx, task, rescued)


def _run(step: Step, project: ProjectRow, repository: Repository, commit: str) -> Hold | str | None:
    """Gives the link. It runs in the user's folder: an agent could have rigged the worktree."""
    with step.reading() as (tx, task):
        head, timeout_ms = task.head(), tx.settings.check_timeout_ms
        branch = branch_of(head.id)
    body = remotes.request_body(head.id, head.summary, head.description, project.check)
    facts = {
        "TIMON_TASK_ID": str(head.id),
        "TIMON_TITLE": head.title,
        "TIMON_BODY": body,
        "TIMON_BRANCH": branch,
        "TIMON_COMMIT": commit,
        "TIMON_BASE": repository.base,
        "TIMON_REMOTE": project.remote or "",
    }

    def command(_: Job) -> Command:
        env, folder = _signed_in(step, project) | facts, repository.top / project.prefix
        script = script_command(project.publish or "", folder, env, timeout_ms)
        return attrs.evolve(script, stdin=body, one_stream=False)

    job, ended = step.script(f"publish {commit}", "publish command", command)
    if ended.ok:
        return remotes.link_in(job.output(), job.tail())
    return remotes.remote_failed(
        head.id, f"The publish command {ended}", job.tail() or job.output(), of_branch=True
    )


def find_merge(repository: Repository, branch: str, commit: str) -> tuple[Found, str] | None:
    """The merge, squash or rebase of a published commit, and the tip that went into it."""
    tips = [commit]
    theirs = repository.pushed_tip(branch) if isinstance(repository, SharedRepository) else None
    if theirs and theirs != commit and repository.git.holds(theirs, commit):
        tips.insert(0, theirs)  # People have added to it.
    for tip in tips:
        if repository.in_base(tip):
            return Found(bringer(repository, tip), certain=True), tip
        if found := find_squash(repository, tip):
            return found, tip
    return None


def arrival_of(repository: Repository, row: EntryRow, sha: str, tip: str) -> Arrival:
    """It counts as checked only if people have arrived at the very tree that passed."""
    same = row.candidate is not None and not repository.git.changed(row.candidate, sha)
    span = span_of_rewrite(repository, tip, sha)
    return Arrival(sha, checked=same and row.passed, span=span)
