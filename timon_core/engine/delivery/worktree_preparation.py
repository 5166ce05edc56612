"""Getting a worktree ready for the agent that is about to work in it."""

import contextlib

from timon_core.engine.delivery.gate.conflicts import begin_merge
from timon_core.engine.delivery.set_up import set_up
from timon_core.engine.forges.branch_pushes import take_additions
from timon_core.engine.step import Overtaken, Step
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.operations.board import task_status
from timon_core.operations.board.base_rewrites import follow_base
from timon_core.operations.delivery.worktree_lifecycle import open_worktree
from timon_core.rules.errors import GitFailed
from timon_core.store.board.tasks import TaskRow, needs_of
from timon_core.store.delivery.groups import unmet_needs
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.team.projects import ProjectRow


def prepare(step: Step) -> bool:
    """Says whether the agent may start. If not, the task has been blocked."""
    with step.reading() as (_, task):
        if not task.in_worktree:
            return True
    work = open_worktree(step.session, task.head_id)
    if not step.begun("setup"):
        work.unlock()
        if task.type == "merge":
            begin_merge(step, work)
        elif task.type != "review":
            _catch_up(step, work, take_additions(step, work))
    return set_up(step, work)


def _worktree(head_id: int) -> WorktreeRow:
    row: WorktreeRow = WorktreeRow.get(WorktreeRow.task_id == head_id)
    return row


def _catch_up(step: Step, work: WorkFolder, additions: dict[str, str]) -> None:
    """A coder starts from its dependencies' work, and repairs the tree that failed at the gate."""
    repository, tip = work.repository, work.tip()
    lacking = [sha for sha in _landed_needs(step) if not repository.git.holds(tip, sha)]
    if not all(map(repository.in_base, lacking)):
        _follow_rewrite(step)
        lacking = [sha for sha in _landed_needs(step) if not repository.git.holds(tip, sha)]
    with step.reading() as (_, task):
        needs, fork = _needs(task), _worktree(task.head_id).fork
        failed_at_gate = task.merge() is not None and not task.asks_for_message
    if lacking and tip == fork and not repository.is_made_of_base(fork) and not work.changes():
        # It has nothing yet but history that the base has lost.
        work.force_to(tip := repository.base_tip())
        with step.writing():
            _worktree(task.head_id).change(state="made", fork=(fork := tip))
    # Inside a group, a dependency has only a branch so far.
    wanted = {f"#{n.id}": n.commit for n in needs if n.commit and not (n.released or n.merged_sha)}
    wanted |= additions
    if task.chain_id and task.commit:
        wanted[f"#{task.chain_id}"] = task.commit
    # Leftovers in the worktree can prevent a merge. Only a missing dependency makes that fatal.
    with contextlib.suppress(*(() if lacking or wanted else (GitFailed,))):
        if (lacking or failed_at_gate) and repository.is_made_of_base(fork):
            wanted = {repository.base: repository.base_tip(), **wanted}
        missing = {name: sha for name, sha in wanted.items() if not repository.git.holds(tip, sha)}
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


def _needs(task: TaskRow) -> list[TaskRow]:
    return [each for each in needs_of(task.head_id) if each.project_id == task.project_id]


def _landed_needs(step: Step) -> list[str]:
    with step.reading() as (_, task):
        landed = ((each, landing_of(each)) for each in _needs(task) if not each.reverted_by)
        return [str(each.merged_sha) for each, landing in landed if landing and landing.stands]


def _follow_rewrite(step: Step) -> None:
    """A dependency that was rebased has a new commit. For one that was dropped, the task waits."""
    with step.reading() as (_, task):
        project = ProjectRow.by_id(task.project_id)
    follow_base(step.session, project)
    with step.writing() as (tx, task):
        if waits := bool(unmet_needs(task)):
            task_status.requeue(tx, task)
    if waits:
        raise Overtaken
