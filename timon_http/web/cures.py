"""The actions of an error or a wait, as buttons."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from timon_core.rules.actions import Action, reworded

# The other operations have a result to read, which a button would not show, or a page of their own.
_AT_ONCE = {
    *("backends.reopen", "budgets.chain_set", "budgets.day_set", "queue.resume"),
    *("tasks.approve", "tasks.release", "tasks.update", "worktrees.dispose", "worktrees.land"),
    *("browsers.start", "previews.stop", "triggers.enable", "worktrees.create"),
    *("backends.refresh", "reviews.follow_up", "rounds.hand_back"),
}
_ASKED_FIRST = {
    *("agents.update", "config.set", "missions.stop_scope", "plugins.set_enabled", "queue.stop"),
    *("tasks.block", "tasks.create", "tasks.delete", "tasks.revert", "users.update"),
    *("rounds.cancel", "rounds.send_back", "tasks.mark_merged", "workflows.cancel"),
}
_HARMLESS_SETTINGS = ("max_running", "max_checks")


class Button(NamedTuple):
    label: str
    operation: str
    arguments: dict[str, object]
    question: str  # Asked first, unless it is empty.
    then: str = ""  # The page to go to afterwards.


Can = Callable[[str], bool]


def buttons(actions: Iterable[Action], can: Can) -> list[Button]:
    return [_button(each) for each in _offered(actions, can)]


def with_labels(hint: str, actions: Iterable[Action], can: Can) -> str:
    """The hint, naming each button in place of its command."""
    for each in _offered(actions, can):
        hint = reworded(hint, each, f"“{each.label}”")
    return hint


def _offered(actions: Iterable[Action], can: Can) -> list[Action]:
    return [a for a in actions if a.operation in _AT_ONCE | _ASKED_FIRST and can(a.operation)]


def _button(action: Action) -> Button:
    arguments, question = action.arguments, ""
    if action.operation == "worktrees.land":
        arguments = arguments | {"wait": 0}  # The page shows how it goes.
    if action.operation == "tasks.delete" and arguments.get("chain"):
        question = f"Delete #{arguments['id']} with its reviews, repairs and merge?"
    elif action.operation in _ASKED_FIRST and arguments.get("key") not in _HARMLESS_SETTINGS:
        question = f"{action.label}?"
    then = "/tasks/{id}" if action.operation == "reviews.follow_up" else ""
    return Button(action.label, action.operation, arguments, question, then)
