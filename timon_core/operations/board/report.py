"""What came of each chain."""

import contextlib
from datetime import datetime
from typing import Any

import attrs
import peewee

from timon_core.foundation.callers import Local
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Session
from timon_core.host.delivery.git.diffs import diff_size
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.operations.board.base_rewrites import follow_base
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.open_chains import open_chains
from timon_core.operations.board.why import explain
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.board.report import (
    SINCE_BY_DEFAULT,
    DiffSize,
    Report,
    ReportRow,
    in_its_words,
    known_cost,
    outcome_of,
)
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.delivery.check_runs import record_of
from timon_core.rules.delivery.remotes import Distance
from timon_core.rules.errors import TimonError
from timon_core.store.board.tasks import IS_OPEN, POSITION, TaskRow
from timon_core.store.board.usage import used_by_chain
from timon_core.store.delivery.check_runs import runs_of
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.team.projects import ProjectRow, within

_Line = tuple[ReportRow, tuple[str, str] | None, ProjectRow | None]


def report(
    session: Session, *, since: datetime | None, project: str | None, limit: int, cursor: str | None
) -> Report:
    running = session.home.engine_is_running()
    with session.reading() as tx:
        projects = ProjectRow.where(*within(tx.caller, ProjectRow.id, project))
    for each in projects:
        with contextlib.suppress(TimonError, OSError):  # No engine may have seen a reset yet.
            follow_base(session.acting_as(Local.ENGINE), each)
    with session.reading() as tx:
        live_work = LiveWork(tx)
        start = tx.settings.zoned(since) if since else tx.now - SINCE_BY_DEFAULT
        zone = tx.settings.zone()
        recent: Any = TaskRow.updated_at >= start.astimezone(tx.now.tzinfo)
        chains = open_chains(live_work, engine_running=running, project=project)
        whys = {why.task_id: why for why in chains.whys}

        def line(head: TaskRow) -> _Line:
            why = whys.get(head.id) or explain(live_work, head, engine_running=running)
            return _line(head, why)

        page = page_of(
            TaskRow,
            TaskRow.chain_id.is_null(),
            TaskRow.attempt_of.is_null(),
            IS_OPEN | recent,
            *within(tx.caller, TaskRow.project_id, project),
            limit=limit,
            cursor=cursor,
            records=lambda heads: map(line, heads),
            order=_order([why.task_id for why in chains.whys if why.needs_person]),
        )
        ended = ((p, [run for run in runs_of(p) if run.outcome]) for p in projects if p.check)
        records = tuple(record_of(each.slug, runs) for each, runs in ended if runs)
    return Report(
        items=tuple(_with_diff(session, *line) for line in page.items),
        next_cursor=page.next_cursor,
        bases=tuple(filter(None, (_distance(session, each) for each in projects))),
        checks=records,
        since=start.astimezone(zone),
    )


def _order(needing_a_person: list[int]) -> Any:
    """Across pages too. Of the chains that are over, those that hold dependents come first."""
    yours = TaskRow.id.in_(needing_a_person) | (TaskRow.status == "BLOCKED")
    rank = peewee.Case(None, [(yours, 0), (IS_OPEN, 3), (TaskRow.released == 0, 1)], 2)
    return rank * (1 << 52) + POSITION


def _distance(session: Session, project: ProjectRow) -> Distance | None:
    with contextlib.suppress(TimonError):
        repository = repository_of(session.home, project)
        if isinstance(repository, SharedRepository) and (counts := repository.distance()):
            return Distance(
                project=project.slug,
                base=repository.base,
                remote=repository.remote,
                ahead=counts[0],
                behind=counts[1],
            )
    return None


def _line(head: TaskRow, why: Why) -> _Line:
    project, used, submission = head.project(), used_by_chain(head.id), submission_of(head.id)
    repairs = [step for step in head.steps() if step.repairs and not step.asks_for_message]
    said = (in_its_words(step.summary, step.comment) for step in repairs)
    landing = landing_of(head)
    there = landing if landing and not landing.dropped else None
    coded = (
        each
        for each in (head, *repairs)
        if each.type in ("code", "doc") and (each.run_by_id or each.by_hand)
    )
    row = ReportRow(
        task_id=head.id,
        title=head.title,
        project=project.slug if project else None,
        outcome=outcome_of(why),
        merged_sha=head.merged_sha if there else None,
        verified=there.verified if there else None,
        checked=there.checked if there else None,
        flags=submission.found,
        unconfined=why.unconfined,
        diff=None,
        rounds=sum(1 for _ in coded),
        cost_usd=known_cost(used),
        cost_estimated=used.cost_estimated,
        unpriced=used.unpriced,
        summary=in_its_words(head.summary, submission.message, head.comment),
        repairs=tuple(filter(None, said)),
        actions=why.actions,
        partial_actions=why.partial_actions,
        reason=why.reason,
        hint=why.hint,
        updated_at=head.updated_at,
    )
    return row, landing.span if landing else None, project


def _with_diff(
    session: Session, row: ReportRow, span: tuple[str, str] | None, project: ProjectRow | None
) -> ReportRow:
    if span:
        with contextlib.suppress(TimonError):  # The repository may have moved or been rewritten.
            repository = repository_of(session.home, project)
            files, added, removed = diff_size(repository.git, *span)
            size = DiffSize(files=files, insertions=added, deletions=removed)
            return attrs.evolve(row, diff=size)
    return row
