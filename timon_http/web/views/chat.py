"""The chat page, and its list of missions by agent."""

from collections import Counter

from timon_core import Timon
from timon_core.records import Agent
from timon_core.rules.values import Limit
from timon_http.web.view import Names
from timon_http.web.views import lookups


def page(timon: Timon, *, id: int = 0, agent: str = "", card: int = 0) -> Names:
    """With no mission, it opens a new conversation: by default with the main agent."""
    if not id:
        found = timon.agents.get(agent) if agent else lookups.main_agent(timon)
        name, project = found.name, found.project or ""
        return {"id": None, "agent": name, "card": None, "title": name, "chat_of": project}
    mission = timon.missions.get(id)
    return {
        "id": id,
        "agent": mission.agent,
        "card": card or None,
        "title": mission.title,
        "chat_of": mission.project or "",
    }


def missions(
    timon: Timon,
    *,
    agent: str = "",
    id: int = 0,
    tasks: bool = False,
    others: bool = False,
    search: str = "",
    limit: Limit = 15,
) -> Names:
    """The agents by project, with the missions of one: its conversations, and maybe its `tasks`."""
    team = list(lookups.every(timon.agents.list))
    by_project: dict[str | None, list[Agent]] = {None: []}
    for each in team:
        by_project.setdefault(each.project, []).append(each)
    cards = lookups.waiting_cards(timon)
    opened = agent if any(each.name == agent for each in team) else team[0].name
    listed = timon.missions.list(
        agent=opened, conversations=not tasks, own=not others, newest_first=True, limit=limit
    )
    return {
        "by_project": by_project,
        "opened": opened,
        "id": id,
        "tasks": tasks,
        "others": others,
        "search": search,
        "found": lookups.conversations(timon, search, tasks=tasks, others=others),
        "missions": listed,
        "working": lookups.agents_at_work(timon),
        "waiting": {
            field: Counter(getattr(card, field) for card in cards)
            for field in ("project", "agent", "mission_id")
        },
    }
