"""Getting a worktree ready for the agent that is about to work in it."""

import contextlib

from timon_core.engine.setting_up import set_up
from timon_core.engine.step import Step
from timon_core.host.worktree import WorkFolder
from timon_core.operations.delivery.checkouts import open_worktree, tell_of_unapproved
from timon_core.rules.errors import Conflict, GitFailed
from timon_core.store.tasks import needs_of
from timon_core.store.worktrees import WorktreeRow, landing_of


def prepare(step: Step) -> bool:
    """Says whether the agent may start. If not, the task has been blocked."""
    with step.reading() as (_, task):
        if not task.in_worktree:
            return True
    work = open_worktree(step.session, task.head_id)
    if not step.begun("setup"):
        work.unlock()
        if task.type == "merge":
            _begin_merge(step, work)
        elif task.type != "review":
            _catch_up(step, work)
    return set_up(step, work)


def _worktree(head_id: int) -> WorktreeRow:
    row: WorktreeRow = WorktreeRow.get(WorktreeRow.task_id == head_id)
    return row


def _catch_up(step: Step, work: WorkFolder) -> None:
    """A coder starts from its dependencies' work, and repairs the tree that failed at the gate."""
    with step.reading() as (_, task):
        needs = [each for each in needs_of(task.head_id) if each.project_id == task.project_id]
        failed_at_gate, fork = task.merge() is not None, _worktree(task.head_id).fork
    repository, tip = work.repository, work.tip()
    landed = {
        n.id: n.merged_sha for n in needs if n.merged_sha and n.verified and not n.reverted_by
    }
    lacking = {id: sha for id, sha in landed.items() if not work.git.holds(tip, sha)}
    for id, sha in lacking.items():
        if not repository.in_base(sha):
            raise Conflict(
                f"Its dependency #{id} landed as {sha[:10]}, which {repository.base} now lacks.",
                f"Restore it, or run `timon task update {task.head_id} --clear depends_on`.",
            )
    # Inside a group, a dependency has only a branch so far.
    wanted = {f"#{n.id}": n.commit for n in needs if n.commit and not n.released}
    if task.chain_id and task.commit:
        wanted[f"#{task.chain_id}"] = task.commit
    # Leftovers in the worktree can prevent a merge. Only a missing dependency makes that fatal.
    with contextlib.suppress(*(() if lacking or wanted else (GitFailed,))):
        if lacking or (failed_at_gate and repository.is_made_of_base(fork)):
            wanted = {repository.base: repository.base_tip(), **wanted}
        missing = {name: sha for name, sha in wanted.items() if not work.git.holds(tip, sha)}
        while missing and work.git.commit("MERGE_HEAD") is None:
            name = next(iter(missing))
            conflicts = work.merge_in(sha := missing.pop(name), name, conclude=True)
            with step.writing():
                _worktree(task.head_id).change(
                    state="ready" if conflicts else "made",
                    fork=sha if name == repository.base else _worktree(task.head_id).fork,
                )
    if missing := {name: sha for name, sha in missing.items() if name != repository.base}:
        commands = " and ".join(f"`git merge {sha}` ({name})" for name, sha in missing.items())
        with step.writing() as (_, task):
            task.change(setback=f"Once the merge in progress is committed, also run {commands}.")


def _begin_merge(step: Step, work: WorkFolder) -> None:
    """Leave the base half merged into the approved commit, unless an earlier attempt has."""
    with step.reading() as (_, task):
        landing = landing_of(task.id)
    assert task.commit is not None
    assert landing.base_tip is not None
    head = work.git("rev-parse", "HEAD")
    merging = work.git.commit("MERGE_HEAD") == landing.base_tip and head == task.commit
    merged = work.git.holds(head, landing.base_tip) and work.git.holds(head, task.commit)
    if task.setback and (merging or merged):
        return
    base_tip = landing.incoming or work.repository.base_tip()
    name = "a branch of the group" if landing.incoming else work.repository.base
    if work.is_only_merging(task.commit, base_tip):  # Begun by an engine that died: nobody's work.
        work.force_to(task.commit)
    rescued = work.reset_to(task.commit, task.head_id)
    conflicts = work.merge_in(base_tip, name, conclude=False)
    with step.writing() as (tx, task):
        landing.change(base_tip=base_tip, conflicts=conflicts or landing.conflicts)
        if not landing.incoming:
            _worktree(task.head_id).change(fork=base_tip)
        if rescued:
            tell_of_unapproved(tx, task, rescued)
