"""One conversation: what was said, the turn under way, and the means to say more."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import takewhile

from timon_core import Timon
from timon_core.records import Card, Mission, Remark
from timon_core.rules.conversations.conversations import is_answer
from timon_core.rules.values import Limit
from timon_http.web.view import Names
from timon_http.web.views import lookups
from timon_http.web.views.task_form import FILE_LIMITS

_AWAITED = ("question", "plan", "permission")  # The agent waits for these within its turn.


def conversation(
    timon: Timon,
    *,
    id: int = 0,
    agent: str = "",
    card: int = 0,
    limit: Limit = 50,
) -> Names:
    """The last `limit` remarks of a mission, or else an empty conversation with an agent.

    However old they are, the open cards show, and so does the `card` that a link leads to.
    """
    if not id:
        return _not_begun(timon, agent)
    mission = timon.missions.get(id)
    latest = timon.missions.transcript(id, newest_first=True, limit=limit)
    remarks = latest.items[::-1]
    cards = {each.id: each for each in lookups.every(timon.cards.list, mission_id=id)}
    placed = {each.data["card_id"] for each in remarks if each.data.get("kind") == "card"}
    under_way = _is_under_way(mission, remarks)
    # What the agent waits on stands below what it has done so far, and so does what waits for it.
    below = {
        each.id
        for each in remarks
        if each.queued or (each.turn == mission.turns and _holds_up(each, cards))
    }
    due = mission.outcome is None and not (under_way or mission.waiting)
    return {
        "mission": mission,
        **_open_chain(timon, mission),
        "remarks": _in_time_order([each for each in remarks if each.id not in below]),
        "last_remarks": _in_time_order([each for each in remarks if each.id in below]),
        "queued_as": _queued_as(mission, any(_holds_up(each, cards) for each in remarks)),
        "again": _again(mission, remarks),
        "limits": FILE_LIMITS,
        "last_pasted": max((id for id in cards if cards[id].choice == "paste"), default=None),
        "under_way": under_way,
        "no_engine": due and not timon.queue.status().engine_running,
        "earlier": latest.next_cursor is not None,
        "limit": limit,
        "cards": cards,
        "earlier_cards": [
            each
            for each in cards.values()
            if each.id not in placed and (each.state == "open" or each.id == card)
        ],
        "pictures": {each.name: each.icon_url for each in lookups.every(timon.agents.list)},
        "main": lookups.main_agent(timon).name,
        "time_of": datetime.fromisoformat,
    }


def turn(timon: Timon, *, id: int = 0, number: int = 1, cursor: str = "") -> Names:
    """What the agent said and did in one turn. The log itself goes on into the next."""
    log = timon.missions.log(id, turn=number, cursor=cursor or None)
    read = log.items if cursor else log.items[1:]  # The first opens the turn.
    own = list(takewhile(lambda entry: entry.kind != "run", read))
    onward = log.follow_cursor if len(own) == len(read) else None
    return {
        # What it was told, also in mid-turn, stands in the conversation itself.
        "entries": [entry for entry in own if entry.kind != "said"],
        "partial": log.partial,
        "first": not cursor,
        # Until the process has started there is nothing to go on from.
        "next": onward and {"id": id, "number": number, "cursor": onward if log.items else cursor},
        "pace": "now" if log.next_cursor else "soon",
    }


def quota_strip(timon: Timon, *, backend: str = "") -> Names:
    return {"backends": [each for each in timon.backends.list().items if each.name == backend]}


def naming(timon: Timon, *, id: int = 0) -> Names:
    return {"mission": timon.missions.get(id)}


def _in_time_order(remarks: Sequence[Remark]) -> list[tuple[Remark, Names | None]]:
    """The results of tasks come in one remark, some time after each has happened."""
    timed: list[tuple[datetime, Remark, Names | None]] = []
    for remark in remarks:
        if remark.data.get("kind") != "task_returns":
            timed.append((remark.at, remark, None))
        for step in remark.data.get("returns", ()):
            at, place = datetime.fromisoformat(step["at"]), len(timed)
            while place and timed[place - 1][0] > at:
                place -= 1
            timed.insert(place, (at, remark, step))
    return [(remark, step) for _, remark, step in timed]


def _queued_as(mission: Mission, form_is_open: bool) -> str:
    if mission.ended_at:
        return "Not sent"
    return "Queued until you answer the form above" if form_is_open else "Queued"


def _again(mission: Mission, remarks: Sequence[Remark]) -> str | None:
    """The name of the button that has it take what is unanswered, if anything is."""
    if mission.task_id or not mission.ended_at:
        return None
    if mission.outcome == "stopped" and any(it.queued and it.speaker == "person" for it in remarks):
        return "Send now"
    last_turn = [each for each in remarks if each.turn == mission.turns]
    unanswered = mission.turns and not any(is_answer(it.speaker, it.data) for it in last_turn)
    return "Retry" if unanswered else None


def _open_chain(timon: Timon, mission: Mission) -> Names:
    """A fork would start in the project's folder, which lacks work that has not landed."""
    if not (mission.task_id and mission.ended_at):
        return {"chain": None}
    task = timon.tasks.get(mission.task_id)
    head = timon.tasks.get(task.chain_id) if task.chain_id else task
    if head.merged_sha or not (head.branch or head.attempts):
        return {"chain": None}
    undecided = head.attempts and all(each.state != "picked" for each in head.attempts)
    return {
        "chain": head,
        "steerable": timon.tasks.steers(head.id).open,
        "returnable": head.status != "CANCELLED" and not undecided,
    }


def _not_begun(timon: Timon, name: str) -> Names:
    agent = timon.agents.get(name) if name else lookups.main_agent(timon)
    return {
        "mission": None,
        "limits": FILE_LIMITS,
        "agent": agent,
        "backend": agent.backend or timon.config.get("default_backend").value,
        "backends": lookups.backends(timon),
        "projects": [] if agent.project else lookups.slugs(timon),
    }


def _is_under_way(mission: Mission, remarks: Sequence[Remark]) -> bool:
    """A mission is also live while its next turn is only due, and the last one has its answer."""
    ended = (
        each.speaker == "agent" or each.data.get("kind") in ("error", "stopped")
        for each in remarks
        if each.turn == mission.turns
    )
    return mission.outcome is None and not mission.waiting and mission.turns > 0 and not any(ended)


def _holds_up(remark: Remark, cards: Mapping[int, Card]) -> bool:
    card = cards[remark.data["card_id"]] if remark.data.get("kind") == "card" else None
    return card is not None and card.state == "open" and card.kind in _AWAITED
