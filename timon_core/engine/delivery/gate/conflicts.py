"""A conflict: calling the merger, and putting its resolution to a reviewer."""

from timon_core.engine.delivery.auto_commit import commit_leftovers
from timon_core.engine.delivery.gate import guards
from timon_core.engine.delivery.gate.commit_messages import first_accepted
from timon_core.engine.step import Step
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.hooks import has_hook
from timon_core.host.delivery.landed_work import changes_to
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.operations.board import task_status
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.worktree_lifecycle import open_worktree, tell_of_unapproved
from timon_core.rules.delivery import conflicts
from timon_core.rules.errors import some
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import UNBUILT, EntryRow, entry_of
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.team.projects import ProjectRow


def meet_base(tx: Transaction, merge: TaskRow, base: str, tip: str, files: list[str]) -> None:
    """`base` is what to call `tip` in a git command."""
    head, entry = merge.head(), entry_of(merge.id)
    if chains.lands_itself(head):
        chains.send_back(tx, head, conflicts.conflict(base, files))
    elif conflicts.after_conflict(entry.resolutions) == "block":
        task_status.block(tx, merge, f"It conflicts with {base} yet again, in {some(files)}.")
    else:
        entry.change(resolutions=entry.resolutions + 1)
        call_merger(tx, merge, files, tip)


def call_merger(
    tx: Transaction, merge: TaskRow, files: list[str], incoming: str, member_id: int | None = None
) -> None:
    """The merge leaves the queue meanwhile, so that others land."""
    entry = entry_of(merge.id)
    entry.change(
        state="conflicted", conflicts=files, incoming=incoming, member_id=member_id, **UNBUILT
    )
    task_status.requeue(tx, merge, setback=None)
    news = f"conflicts with {_other_name(merge, entry)} in {some(files)}"
    task_status.announce(tx, merge, "merge.conflict", news, files=files)


def _other_name(merge: TaskRow, entry: EntryRow) -> str:
    return (
        f"#{entry.member_id}" if entry.member_id else ProjectRow.by_id(merge.project_id).base or ""
    )


def begin_merge(step: Step, work: WorkFolder) -> None:
    """Leave the other side half merged into the approved commit, unless an earlier attempt has."""
    with step.reading() as (_, merge):
        entry = entry_of(merge.id)
        name = _other_name(merge, entry)
    commit, incoming, git = str(merge.commit), str(entry.incoming), work.git
    head = git("rev-parse", "HEAD")
    merging = git.commit("MERGE_HEAD") == incoming and head == commit
    if merge.setback and (merging or (git.holds(head, incoming) and git.holds(head, commit))):
        return
    incoming = incoming if entry.member_id else work.repository.base_tip()
    if work.is_only_merging(commit, incoming):  # Begun by an engine that died: nobody's work.
        work.force_to(commit)
    rescued = work.reset_to(commit, merge.head_id)
    files = work.merge_in(incoming, name, conclude=False) or entry.conflicts
    changes = [] if entry.member_id else changes_to(work.repository.git, files, commit, incoming)
    with step.writing() as (tx, merge):
        purposes = _purposes(merge, entry, changes)
        entry.change(
            incoming=incoming, conflicts=files, other_side=conflicts.other_side(name, purposes)
        )
        if not entry.member_id:
            WorktreeRow.get(WorktreeRow.task_id == merge.head_id).change(fork=incoming)
        if rescued:
            tell_of_unapproved(tx, merge, rescued)


def _purposes(merge: TaskRow, entry: EntryRow, changes: list[list[str]]) -> list[tuple[str, str]]:
    """A task's brief says more than its commit."""

    def of_task(task: TaskRow) -> tuple[str, str]:
        return f"Task #{task.id}: {task.title}", f"{task.description}\n\n{task.summary or ''}"

    if entry.member_id:
        return [of_task(task) for task in TaskRow.having(id=entry.member_id)]
    shas = [sha for sha, _, _ in changes]
    landed = TaskRow.having(project_id=merge.project_id, chain_id=None, merged_sha=shas)
    tasks = {task.merged_sha: task for task in landed}
    return [
        of_task(tasks[sha]) if sha in tasks else (f"Commit {sha[:10]}: {subject}", body)
        for sha, subject, body in changes
    ]


def accept_resolution(step: Step) -> None:
    """A resolution is new code, so it is reviewed in every pipeline."""
    with step.reading() as (_, merge):
        entry, head = entry_of(merge.id), merge.head()
        name, proposed = _other_name(merge, entry), submission_of(head.id).message
    work = open_worktree(step.session, head.id)
    message = f"Merge {name} into {work.branch}"
    if has_hook(work.repository, "commit-msg"):
        accepted = first_accepted(step, work, [message, proposed or head.title])
        message = accepted if isinstance(accepted, str) else message
    problem = commit_leftovers(step, work, message, entry.conflicts)
    resolved, git = work.tip(), work.repository.git
    ours, theirs = str(merge.commit), str(entry.incoming)
    if not problem and not (git.holds(resolved, ours) and git.holds(resolved, theirs)):
        problem = "The merge was abandoned: the branch does not hold both sides."
    if problem or not (entry.member_id or git.changed(theirs, resolved)):
        with step.writing() as (tx, merge):
            if problem:
                task_status.fail(tx, merge, problem)
            else:
                task_status.block(tx, merge, conflicts.nothing_kept(head.id, name, theirs))
        return

    guards.inspect(step, work.repository, resolved)
    commits = git("rev-list", "--reverse", resolved, "--not", ours, theirs).split() or [resolved]
    brief = conflicts.resolution_brief(commits, entry.conflicts, entry.other_side or "")
    with step.writing() as (tx, merge):
        task_status.requeue(tx, merge, commit=resolved, setback=None)
        entry.start_over("reviewing", incoming=None, member_id=None)
        chains.open_review(tx, merge.head(), brief, resolved)
