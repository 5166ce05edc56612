"""The planner's form, and the presets that fill it."""

from collections.abc import Sequence
from functools import partial

from timon_core import NotFound, Timon
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.presets import read_assignments
from timon_core.rules.cards import planner
from timon_core.rules.errors import show
from timon_http.web.view import Names
from timon_http.web.views import lookups


def form(timon: Timon, *, id: int = 0) -> Names:
    """It holds the menus of every mode. The script shows those of the mode that is chosen."""
    card = timon.cards.get(id)
    if card.kind != "plan":
        raise NotFound(
            f"Card {id} is no plan.", Hint("See it with {}.", action("cards.get", id=id))
        )
    return {
        "card": card,
        "backends": lookups.backends(timon),
        "projects": [] if card.body["project"] else lookups.slugs(timon),
        "kanban_modes": planner.ON_THE_KANBAN,
        "modes_with": partial(_modes_with, card.body["roles"]),
    }


def presets(timon: Timon) -> Names:
    return {"presets": timon.presets.list().items}


def preset(timon: Timon, *, name: str = "") -> Names:
    for each in timon.presets.list().items:
        if each.name == name:
            return {"preset": each}
    raise NotFound(f"You have no preset {show(name)}.", "It may have been renamed or deleted.")


def new_preset(timon: Timon, *, models: Sequence[str] = ()) -> Names:
    return {
        "assignments": models,
        "models": read_assignments(models) if models else [],
        "taken": [each.name for each in timon.presets.list().items],
    }


def _modes_with(modes: Sequence[str], role: str, *, in_group: bool, fallback: bool) -> str:
    shown = partial(planner.roles_shown, in_group=in_group, fallback=fallback)
    return " ".join(mode for mode in modes if role in shown(mode))
