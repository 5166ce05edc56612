"""The menu, the main agent's card, and the guided tour."""

from timon_core import Timon
from timon_core.rules.screen.onboarding import OBJECTIVE
from timon_http.web.view import Names


def menu(timon: Timon, *, path: str = "", section: str = "") -> Names:
    """`path` is the page's entry. With a `section`, it is the menu of that section's pages."""
    return {"path": path, "section": section, "hidden": timon.nav.get().hidden}


def assistant(timon: Timon) -> Names:
    setup = timon.setup.status()
    docs = {doc.name: doc.content for doc in timon.identity.list(setup.agent).items}
    return {
        "setup": setup,
        "agent": timon.agents.get(setup.agent),
        "objective": docs.get(OBJECTIVE),
    }


def tour(timon: Timon, *, shown: int = 0) -> Names:
    """`shown` is the mission that the page has in view, which need not be drawn beside it too."""
    return {"tour": timon.tour.status(), "setup": timon.setup.status(), "shown": shown}
