"""Keeping "landed" true when the user rebases or resets the base."""

import attrs

from timon_core.foundation.locks import locked
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.landed_work import find_rewritten
from timon_core.operations.board import task_status
from timon_core.operations.board.landing import mark_reverted
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.board import wait_reasons
from timon_core.rules.delivery.landings import Arrival
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.check_runs import gate_of, note_gate
from timon_core.store.delivery.landings import LandingRow, landing_of, last_landing_id, note_arrival
from timon_core.store.team.projects import ProjectRow

_Landed = tuple[TaskRow, LandingRow]


def follow_base(session: Session, project: ProjectRow) -> None:
    """Unless history was rewritten, only the landings since the last call are looked at."""
    repository = repository_of(session.home, project)
    with locked(session.home.lock(f"base-{project.id}")):
        with session.reading():
            gate, latest = gate_of(project.id), last_landing_id()
            fresh = _landed(project, LandingRow.id > gate.followed_to)
        tips = [tip for tip in repository.base_tips() if tip]
        if not (tips and (fresh or gate.followed)) or (tips == gate.followed and not fresh):
            return
        rewritten = not all(old in tips or repository.in_base(old) for old in gate.followed)
        with session.reading():
            doubtful = LandingRow.id > 0 if rewritten else LandingRow.dropped.is_null(False)
            suspects = {head.id: (head, row) for head, row in (*fresh, *_landed(project, doubtful))}
        held = _held(repository, tips, {str(head.merged_sha) for head, _ in suspects.values()})
        for head, landing in suspects.values():
            if landing.dropped or head.merged_sha not in held:
                _look_for(session, repository, head, landing, is_back=head.merged_sha in held)
        # All landed work stays within reach of this ref until it has been looked at again.
        repository.git("update-ref", f"refs/timon/landed/{project.slug}", tips[0])
        with session.writing():
            note_gate(project.id, followed=tips, followed_to=latest)


def _landed(project: ProjectRow, condition: object) -> list[_Landed]:
    rows = LandingRow.fetch(LandingRow.select().where(condition))
    landings = {row.task_id: row for row in rows if row.verified and row.base == project.base}
    names = ("merged_sha", "project_id", "chain_id", "reverted_by")
    return [
        (task, landings[task.id])
        for task in TaskRow.having(*names, id=landings)
        if task.project_id == project.id and task.merged_sha
        if not (task.chain_id or task.reverted_by)
    ]


def _held(repository: Repository, tips: list[str], commits: set[str]) -> set[str]:
    if len(commits) > 40:
        return commits.intersection(repository.git("rev-list", *tips).split())
    return {commit for commit in commits if commit in tips or repository.in_base(commit)}


def _look_for(
    session: Session, repository: Repository, head: TaskRow, landing: LandingRow, *, is_back: bool
) -> None:
    git, sha = repository.git, str(head.merged_sha)
    ref = f"refs/timon/rescue/{head.id}/{sha[:10]}"
    found: Arrival | None
    if is_back:
        found = Arrival(sha, checked=landing.checked, span=landing.span)
    elif git.commit(sha) is None:
        found = Arrival(sha, verified=False)
    elif found := find_rewritten(repository, *(landing.span or (f"{sha}^", sha))):
        found = attrs.evolve(found, checked=found.checked and landing.checked)
        if found.span is None:  # What the base has now is not just what had landed.
            git("update-ref", ref, sha)
    elif landing.dropped:
        return
    else:
        git("update-ref", ref, sha)
    with session.writing() as tx:
        task = TaskRow.find(id=head.id, merged_sha=sha)
        if task and found:
            _move(tx, task, repository.base, found, was_dropped=bool(landing.dropped))
        elif task:
            _drop(tx, task, repository.base, ref)


def _with_its_merge(head: TaskRow) -> list[TaskRow]:
    return [head, *(step for step in head.steps() if step.merged_sha)]


def _move(tx: Transaction, head: TaskRow, base: str, found: Arrival, *, was_dropped: bool) -> None:
    for task in _with_its_merge(head):
        note_arrival(task, base, found)
        task.change(merged_sha=found.sha, released=True)
    if was_dropped:
        _follow_revert(tx, head, holds=True)
    how = wait_reasons.landing(found.sha, base, found.checked, found.verified)
    news = f"follows a rewrite of {base}: it {how}"
    task_status.announce(tx, head, "task.relocated", news, merged_sha=found.sha)


def _drop(tx: Transaction, head: TaskRow, base: str, ref: str) -> None:
    for landing in filter(None, map(landing_of, _with_its_merge(head))):
        landing.change(dropped=ref)
    task_status.change(tx, head, released=False)
    _follow_revert(tx, head, holds=False)
    wait = wait_reasons.dropped(head.id, base, ref, released=False)
    task_status.announce(
        tx, head, "task.dropped", f"is dropped. {wait.reason} {wait.hint}", ref=ref
    )


def _follow_revert(tx: Transaction, revert: TaskRow, *, holds: bool) -> None:
    """Without its revert, a task's work is in the base again, unless it was dropped too."""
    if revert.type != "merge" or revert.about_id is None:
        return
    if holds:
        mark_reverted(tx, revert)
        return
    for task in TaskRow.having(reverted_by=revert.id):
        task_status.change(tx, task, reverted_by=None, released=True)
        if landing := landing_of(task):  # Noted anew, so that the next call looks at it.
            arrival = Arrival(str(task.merged_sha), landing.checked, landing.verified, landing.span)
            note_arrival(task, landing.base, arrival)
