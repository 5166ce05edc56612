"""After an agent has closed its task: commit what it left, and open the chain's next step."""

from timon_core.engine.delivery.auto_commit import commit_leftovers
from timon_core.engine.delivery.gate.commit_messages import MessageRefused, first_accepted
from timon_core.engine.delivery.gate.guards import inspect
from timon_core.engine.delivery.review_verdicts import act_on_verdict
from timon_core.engine.step import Step
from timon_core.host.delivery.git.hooks import has_hook
from timon_core.host.delivery.landed_work import bringer, own_commits, span_of
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.operations.board.landing import record_landing
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.worktree_lifecycle import open_worktree
from timon_core.rules.delivery.guards import flags
from timon_core.rules.delivery.landings import Arrival
from timon_core.store.delivery.landings import landed_by_gate
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.delivery.worktrees import worktree_of


def follow_up(step: Step) -> None:
    with step.reading() as (_, task):
        head, worked = task.head(), worktree_of(task.head_id) is not None
    if task.type == "review":
        act_on_verdict(step)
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


def _collect(step: Step, work: WorkFolder, title: str) -> None:
    repository = work.repository
    with step.reading() as (_, task):
        said = submission_of(task.head_id)
    message = said.message or title
    if has_hook(repository, "commit-msg") and not step.begun("commit") and work.changes():
        accepted = first_accepted(step, work, [message])
        if isinstance(accepted, MessageRefused):
            with step.writing() as (tx, task):
                task.change(follow_up=False)
                chains.ask_for_message(tx, task.head(), accepted.text, None)
            return
    problem = commit_leftovers(step, work, message)
    tip = "" if problem else work.tip()
    with step.reading() as (_, task):
        gated = landed_by_gate(task.head(), tip)
    in_base = bool(tip) and (gated is not None or repository.in_base(tip))
    arrival = gated
    if in_base and not gated and own_commits(repository, work.branch):
        arrival = Arrival(bringer(repository, tip), span=span_of(repository, work.branch))
    has_changes = bool(tip) and not in_base and repository.adds_to_base(tip)
    if has_changes and (faults := flags.to_mend(inspect(step, repository, tip), said.meant)):
        problem = flags.findings(faults)
    by_timon = step.begun("commit") is not None
    with step.writing() as (tx, task):
        task.change(follow_up=False)
        if problem:
            chains.send_back(tx, task.head(), problem)
        elif arrival:
            record_landing(tx, task, arrival, docs=gated is not None)
        elif not has_changes:
            chains.close_unchanged(tx, task.head())
        elif task.asks_for_message and task.commit == tip:
            chains.arm_merge(tx, task.head(), tip)
        else:
            chains.submit(tx, task.head(), tip, committed_by_timon=by_timon)
