"""After an agent has closed its task: commit what it left, and open the chain's next step."""

import attrs

from timon_core.engine.leftovers import commit_leftovers
from timon_core.engine.step import Step
from timon_core.host.history import bringer, own_commits, span_of
from timon_core.host.worktree import WorkFolder
from timon_core.operations.board.landed import record_landing
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.checkouts import open_worktree
from timon_core.rules.delivery import Arrival
from timon_core.store.worktrees import worktree_of


def follow_up(step: Step) -> None:
    with step.reading() as (_, task):
        head, worked = task.head(), worktree_of(task.head_id) is not None
    if task.type == "review":
        _act_on_verdict(step)
    elif task.in_place:
        with step.writing() as (tx, task):
            task.change(follow_up=False)
            chains.open_review(tx, task.head(), f"Review the work of task #{head.id}.", None)
    elif worked:
        _collect(step, open_worktree(step.session, head.id), task.title)
    else:
        with step.writing() as (tx, task):
            task.change(follow_up=False)
            chains.close_unchanged(tx, task.head())


def _act_on_verdict(step: Step) -> None:
    with step.writing() as (tx, review):
        review.change(follow_up=False)
        if review.verdict == "approved" and review.commit:
            chains.arm_merge(tx, review.head(), review.commit)
        elif review.verdict == "approved":
            chains.close_approved(tx, review.head())
        else:
            findings = review.comment or review.summary or "It gave no reasons."
            chains.send_back(tx, review.head(), f"The review asks for changes:\n\n{findings}")


def _collect(step: Step, work: WorkFolder, title: str) -> None:
    problem = commit_leftovers(step, work, title)
    repository = work.repository
    tip = "" if problem else work.tip()
    in_base = bool(tip) and repository.in_base(tip)
    arrival = None
    if in_base and own_commits(repository, work.branch):
        arrival = Arrival(bringer(repository, tip), span=span_of(repository, work.branch))
    has_changes = bool(tip) and not in_base and repository.adds_to_base(tip)
    by_timon = step.begun("commit") is not None
    with step.writing() as (tx, task):
        task.change(follow_up=False)
        if problem:
            chains.send_back(tx, task.head(), problem)
        elif arrival:
            merge = task.merge()
            gated = merge is not None and merge.merged_sha == arrival.sha and bool(merge.checked)
            record_landing(tx, task, attrs.evolve(arrival, checked=gated), docs=gated)
        elif has_changes:
            chains.submit(tx, task.head(), tip, committed_by_timon=by_timon)
        else:
            chains.close_unchanged(tx, task.head())
