"""Running the check that the planner has asked for, and telling what it found."""

import attrs

from timon_core.engine.delivery.gate.checks import run_check
from timon_core.engine.step import Step
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.repository import Repository
from timon_core.operations.board import task_status
from timon_core.operations.delivery import chains
from timon_core.operations.team.confinement import denials
from timon_core.rules.actions import Hint
from timon_core.rules.confinement.denials import in_words, to_blame
from timon_core.rules.delivery import merge_holds
from timon_core.rules.delivery.check_runs import Run, failures_of, flakiness, record_of
from timon_core.rules.delivery.merge_holds import Hold
from timon_core.rules.delivery.merge_queue import Check, Reject, Tip
from timon_core.rules.errors import some
from timon_core.rules.missions.quoting import LONGEST_OUTPUT, with_output
from timon_core.rules.values import clip
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.check_runs import (
    CheckMemberRow,
    CheckRunRow,
    gate_of,
    note_gate,
    runs_of,
)
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.team.projects import ProjectRow


def begin(step: Step, project: ProjectRow, check: Check, base: Tip) -> None:
    """The run is stored first, so that work which arrives meanwhile cannot change it."""
    with step.writing() as (tx, host):
        row = CheckRunRow.create(
            project_id=project.id,
            recipe=project.recipe,
            purpose=check.purpose,
            commit=check.tip.commit,
            tree=check.tip.tree,
            base_tree=base.tree,
            host_id=host.id,
            attempt=host.attempt,
            limit_ms=check.limit_ms,
            started_at=tx.now,
        )
        for task_id in check.tasks:
            CheckMemberRow.create(check_id=row.id, task_id=task_id)


def finish(
    step: Step, project: ProjectRow, repository: Repository, row: CheckRunRow, run: Run
) -> None:
    tasks = some(f"#{id}" for id in run.tasks)
    purpose = {
        "merge": f"on the merge of {tasks}",
        "base": f"on {project.base} alone",
        "proof": f"on {tasks} with {project.base}'s version of its tests",
    }[run.purpose]
    with step.reading() as (_, host):
        purpose = f"on the attempt {tasks}" if host.attempt_of and run.tasks else purpose
    checked = run_check(
        step,
        project,
        repository,
        row.commit,
        name=str(row.id),
        purpose=purpose,
        limit_ms=row.limit_ms,
    )
    with step.writing() as (tx, host):
        failed_before = failures_of(row.tree, _ended(project, row.tree))
        output = clip(checked.output.replace("\0", "\ufffd"), LONGEST_OUTPUT)
        row.change(
            outcome=checked.outcome,
            seconds=checked.seconds,
            what=checked.what,
            output=output,
            denied=checked.denied,
        )
        if checked.outcome != "passed":
            if run.tasks[1:]:
                task_status.announce(
                    tx, host, "batch.failed", f"{tasks} failed together: {checked.what}"
                )
            return
        if run.purpose == "base":
            note_gate(project.id, red=False)
        if failed_before:
            record = record_of(project.slug, _ended(project, row.tree))
            news = (
                f"passed the check {purpose} at try {len(failed_before) + 1}. {flakiness(record)}"
            )
            task_status.announce(tx, host, "check.flaky", news, commit=row.commit)
        elif run.purpose == "merge":
            news = f"passed the check{f' in the batch {tasks}' if run.tasks[1:] else ''}"
            task_status.announce(tx, host, "check.passed", news, commit=row.commit, tasks=run.tasks)


def _ended(project: ProjectRow, tree: str) -> list[Run]:
    return [run for run in runs_of(project, [tree]) if run.outcome]


def failure(run: Run) -> str:
    """Why an attempt is out."""
    row = CheckRunRow.by_id(run.id)
    return with_output(f"On this work alone, {row.what}.", row.output)


def denied_by_the_wall(tx: Transaction, project: ProjectRow, run: Run) -> Hold | None:
    """A failure that a repair could only work around. The base has passed by now."""
    failure = CheckRunRow.by_id(run.id)
    passed = CheckRunRow.having("denied", tree=run.base_tree, outcome="passed")
    harmless = (each for row in passed for each in row.denied)
    if blamed := to_blame(denials(tx, project, failure.denied), harmless):
        return merge_holds.denied(run.tasks[-1], failure.what, in_words(blamed))
    return None


def reject(tx: Transaction, merge: TaskRow, base: str, action: Reject) -> None:
    failure, entry = CheckRunRow.by_id(action.run.id), entry_of(merge.id)
    hung = action.run.outcome == "hung"
    entry.change(rejections=entry.rejections + 1, hangs=entry.hangs + hung)
    said = f"Merged with {base}, {failure.what}. It passes there without this work."
    if hung:
        said += f" It was stopped after {failure.limit_ms // 1000} seconds."
    task_status.announce(tx, merge, "check.failed", f"cannot land: {failure.what}")
    chains.send_back(tx, merge.head(), with_output(said, failure.output), final=action.final)


def base_fails(tx: Transaction, project: ProjectRow, run: Run) -> Hold:
    """People are told once, until the base has passed again."""
    failure = CheckRunRow.by_id(run.id)
    cause = merge_holds.base_fails(project.base or "", project.slug, failure.what)
    if blamed := to_blame(denials(tx, project, failure.denied), ()):
        hint = Hint("It ran confined.{} Otherwise: {}", in_words(blamed), cause.hint)
        cause = attrs.evolve(cause, hint=hint, actions=hint.actions)
    if not gate_of(project.id).red:
        note_gate(project.id, red=True)
        news = f"In {project.slug}, {project.base} fails by itself: {failure.what}. {cause.hint}"
        news = with_output(news, clip(failure.output, 3000))
        tx.record("base.failing", news, project_id=project.id, commit=failure.commit)
    return cause
