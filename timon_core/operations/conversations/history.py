"""Searching what was said, and tracing what was done."""

from typing import Any, cast

import peewee

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.session import Area
from timon_core.operations.conversations import mission_records
from timon_core.operations.missions import spans
from timon_core.rules.conversations.history import (
    LATEST_SPANS,
    Hit,
    Rebuilt,
    Span,
    Trace,
    match_all,
)
from timon_core.rules.values import Id, Limit, Name, Page, Search, Slug
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, RunRow, of_mission
from timon_core.store.missions.spans import SpanRow
from timon_core.store.missions.transcripts import RemarkIndex, RemarkRow
from timon_core.store.team.agents import agent_named, agent_names
from timon_core.store.team.projects import in_project


class History(Area):
    """Past missions."""

    @read("kanban:read", project=in_project)
    def search(
        self,
        query: Search,
        *,
        project: Slug | None = None,
        agent: Name | None = None,
        limit: Limit = 20,
    ) -> Page[Hit]:
        """Find the missions in which all of these words were said, the best match first.

        Args:
            query: Words. Case, accents and endings do not matter.
            project: Only those of this project.
            agent: Only those of this agent.
            limit: The most to return.
        """
        wanted = mission_records.remembered(self._tx.caller, project)
        wanted += [MissionRow.agent_id == agent_named(agent).id] if agent else []
        return Page(hits(query, wanted, limit))

    @staged("kanban:read", project=of_mission)
    def trace(self, id: Id) -> Trace:
        """Show the latest 500 things that a mission, and all that it started, did in ended turns.

        Args:
            id: The mission's id.
        """
        spans.trace_all(self._session)  # The engine does so only every few seconds.
        with self._session.reading() as tx:
            family = MissionRow.id.in_(_descendants(mission_records.readable(tx.caller, id).id))
            seen = MissionRow.select(MissionRow.id).where(
                family, *mission_records.visible(tx.caller)
            )
            runs = {run.id: run for run in RunRow.where(RunRow.mission_id.in_(seen))}
            every = SpanRow.select().where(SpanRow.run_id.in_(list(runs)))
            latest = every.order_by(SpanRow.at.desc(), SpanRow.id.desc()).limit(LATEST_SPANS)
            shown = tuple(_span(row, runs[row.run_id]) for row in reversed(list(latest)))
            total = every.count()
        return Trace(mission_id=id, spans=shown, total=total, more=total > len(shown))

    @write("settings:manage")
    def reindex(self) -> Rebuilt:
        """Build the index of mission_search anew. It is kept current, so this only repairs."""
        RemarkIndex.insert(remark_index="rebuild").execute()
        return Rebuilt(count=RemarkRow.select().count())

    @staged("settings:manage")
    def backfill(self) -> Rebuilt:
        """Trace the ended turns that have no trace yet. A running engine does so by itself."""
        return Rebuilt(count=spans.trace_all(self._session))


def hits(query: str, wanted: list[Any], limit: int) -> tuple[Hit, ...]:
    """`wanted` holds conditions on `MissionRow`."""
    snippet = peewee.fn.snippet(RemarkIndex.remark_index, 0, "", "", "…", 24).alias("snippet")
    ranked: Any = (
        RemarkIndex.select(MissionRow, RemarkRow.at, snippet)
        .join(RemarkRow, on=RemarkRow.id == RemarkIndex.id)
        .join(MissionRow, on=MissionRow.id == RemarkRow.mission_id)
        .where(peewee.Expression(RemarkIndex.remark_index, "MATCH", match_all(query)), *wanted)
        .order_by(RemarkIndex.rank)
        .limit(limit * 20)  # A mission may match many times, and is listed once.
    )
    best: dict[int, Any] = {}
    for row in ranked.namedtuples():
        best.setdefault(row.id, row)
    agents = agent_names(row.agent_id for row in best.values())
    return tuple(
        Hit(
            mission_id=row.id,
            title=row.title,
            agent=agents[row.agent_id],
            task_id=row.task_id,
            snippet=" ".join(row.snippet.split()),
            at=row.at,
        )
        for row in list(best.values())[:limit]
    )


def _descendants(id: int) -> list[int]:
    family, level = [], [id]
    while level:
        family += level
        heads = TaskRow.select(TaskRow.id).where(TaskRow.launched_by.in_(level))
        tasks = TaskRow.select(TaskRow.id).where(
            TaskRow.id.in_(heads) | TaskRow.chain_id.in_(heads)
        )
        started = MissionRow.parent_id.in_(level) | MissionRow.task_id.in_(tasks)
        level = [each.id for each in MissionRow.where(started)]
    return family


def _span(row: SpanRow, run: RunRow) -> Span:
    kind, mission_id = cast(Any, row.kind), run.mission_id or 0
    return Span(mission_id=mission_id, turn=run.turn, kind=kind, text=row.text, at=row.at)
