"""Missions, and what has been said in them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from timon_cli import layout
from timon_cli.terminal import Styled, note, say
from timon_cli.views.budgets import explain_cost, used_columns
from timon_cli.views.records import columns
from timon_cli.views.tasks import numbers

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import (
        Awaited,
        Event,
        HeldPair,
        Mission,
        Page,
        Rebuilt,
        Remark,
        ScopeStopped,
        Summary,
        Trace,
    )


def row(mission: Mission) -> dict[str, object]:
    named = {"id": mission.id, "task": mission.task_id, "agent": mission.agent}
    return named | {"backend": mission.backend, "state": _state(mission), "title": mission.title}


def opened(_: Timon, mission: Mission) -> None:
    say(f"Opened mission {mission.id}, with {mission.agent} on {mission.backend}.")
    _next(mission)


def sent(_: Timon, mission: Mission) -> None:
    say(f"Sent to mission {mission.id}.")
    _next(mission)


def killed(_: Timon, mission: Mission) -> None:
    say(f"Mission {mission.id} is {_state(mission)}.")


def deleted(_: Timon, mission: Mission) -> None:
    say(f"Deleted mission {mission.id}.")


def awaited(_: Timon, result: Awaited) -> None:
    mission = result.mission
    if result.answer:
        say(result.answer)
    if result.timed_out:
        note(mission.waiting or f"Mission {mission.id} has not ended its turn yet.")
    elif mission.error or not result.answer:
        note(f"Mission {mission.id} is {_state(mission)}. {mission.error or 'It gave no answer.'}")


def transcript(_: Timon, page: Page[Remark]) -> None:
    for remark in page.items:
        when = "queued" if remark.queued else layout.text_of(remark.at)
        say(Styled(remark.author, "bold"), Styled(f"  {when}", "dim"))
        say(remark.text, "\n")


def summary(_: Timon, result: Summary) -> None:
    layout.fields(
        row(result.mission)
        | used_columns(result.used)
        | {"tasks": numbers(result.task_ids), "missions": result.mission_ids}
        | {"asked": result.asked, "answer": result.answer}
    )
    explain_cost(result.used.cost_estimated, result.used.unpriced)


def scope_stopped(_: Timon, result: ScopeStopped) -> None:
    missions, tasks = ", ".join(map(str, result.mission_ids)), numbers(result.task_ids)
    say(f"Stopped conversations: {missions or 'none'}. Stopped tasks: {tasks or 'none'}.")
    layout.paragraph(result.hint)


def returned(card: dict[str, Any]) -> None:
    """What was written for the orchestrator stays in the transcript."""
    outcome = card["outcome"].replace("_", " ")
    merged = f", merged as {card['merged_sha'][:10]}" if card["merged_sha"] else ""
    by = f" by {card['agent']}" if card["agent"] else ""
    head = Styled(f"#{card['task_id']} {card['title']}", "bold")
    verdict = Styled(outcome, "red" if card["attention"] else "green")
    say(head, f" ({card['type']}{by}): ", verdict, merged)
    idea = card["todo_id"] and f"Idea #{card['todo_id']}: {card['todo_progress']}"
    for text in filter(None, (idea, card["summary"], card["attention"])):
        layout.paragraph(text.strip(), lead="  ")


def trace(_: Timon, result: Trace) -> None:
    if not result.spans:
        say(f"No turn of mission {result.mission_id} has ended yet.")
        return
    row = columns("at", "mission_id", "turn", "kind", "text")
    layout.table([row(span) for span in result.spans])
    if result.more:
        note(f"These are the latest {len(result.spans)} of {result.total}.")


def reindexed(_: Timon, result: Rebuilt) -> None:
    say(f"Rebuilt the search index. Remarks in it: {result.count}.")


def backfilled(_: Timon, result: Rebuilt) -> None:
    say(f"Every ended turn has its trace. Traced just now: {result.count}.")


def held(pair: HeldPair) -> None:
    last = pair.last_message
    layout.heading(f"{' and '.join(pair.agents)} are held")
    layout.paragraph(f"{last.sender} wrote: {last.text.strip()[:500]}\n{pair.hint}", lead="  ")


def held_pairs(_: Timon, page: Page[HeldPair]) -> None:
    for pair in page.items:
        held(pair)
    if not page.items:
        say("No pair is held.")


def notified(_: Timon, event: Event) -> None:
    say(f"Sent notification {event.id}.")


def _state(mission: Mission) -> str:
    return mission.outcome or ("waiting" if mission.waiting else "working")


def _next(mission: Mission) -> None:
    if mission.outcome:
        layout.paragraph(f"Write to it with `timon mission send {mission.id} --message TEXT`.")
    elif mission.waiting:
        layout.paragraph(mission.waiting)
    else:
        layout.paragraph(
            f"While `timon run` or `timon serve` runs, `timon mission wait {mission.id}` "
            "gives its answer."
        )
