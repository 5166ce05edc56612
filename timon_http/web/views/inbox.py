"""The list of what needs a person, notifications, and messages that were held."""

from collections import Counter

from timon_core import Timon
from timon_core.records import Event
from timon_core.rules.conversations.notifications import ALERTS
from timon_core.rules.values import Limit
from timon_http.web.view import Names
from timon_http.web.views import lookups


def needs_you(timon: Timon, *, unfolded: bool = False) -> Names:
    """On the board it is one line of counts until it is `unfolded`."""
    inbox = timon.inbox.get()
    counts = Counter(need.kind for need in inbox.needs)
    paused = timon.queue.status().paused
    return {"inbox": inbox, "counts": counts, "unfolded": unfolded, "paused": paused}


def bell(timon: Timon) -> Names:
    """A card is counted while it waits. Other news is new until this browser has seen it."""
    news = (each.id for each in timon.notifications.list().items if each.kind != "card.opened")
    cards = lookups.waiting_cards(timon)
    return {"cards": cards, "newest": next(news, 0), "kinds": ALERTS}


def alert(timon: Timon, *, id: int = 0) -> Names:
    """One notification, as it arrives. A card that is answered or another person's makes none."""
    waiting = {card.id: card for card in lookups.waiting_cards(timon)}
    for event in timon.notifications.list(limit=1, cursor=str(id + 1)).items:
        card = waiting.get(event.data.get("card_id", 0))
        if event.id == id and (card or event.kind != "card.opened"):
            return {"event": event, "card": card, "address_of": address_of}
    return {"event": None}


def alerts(timon: Timon, *, limit: Limit = 25) -> Names:
    page = timon.notifications.list(limit=limit)
    return {
        "events": [each for each in page.items if each.kind != "card.opened"],
        "older": page.next_cursor is not None,
        "limit": limit,
        "address_of": address_of,
    }


def messages(timon: Timon, *, held: bool = False, limit: Limit = 25) -> Names:
    page = timon.messages.list(status="held" if held else None, limit=limit)
    agents = {each.name: each for each in lookups.every(timon.agents.list)}
    return {"page": page, "held": held, "limit": limit, "agents": agents}


def address_of(event: Event) -> str:
    """The page on which a notification can be acted on."""
    if event.task_id:
        return f"/tasks/{event.task_id}"
    if mission_id := event.data.get("mission_id"):
        return f"/chat/{mission_id}"
    return "/cockpit" if event.kind == "backend.closed" else "/inbox"
