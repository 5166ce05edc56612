"""Cures as data. An action is one call of an operation, and a hint is words around actions.

Each surface shows an action in its own way. In a hint's text it is a command.
"""

import shlex
from collections.abc import Iterable
from string import Formatter
from typing import Any, Self

import attrs

from timon_core.rules.action_names import NAMES
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Action:
    """`timon.call(operation, arguments)` takes it."""

    label: str
    operation: str
    arguments: dict[str, Any] = attrs.field(hash=False)

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"timon.{self.operation}({arguments})"


def action(operation: str, /, label: str | None = None, **arguments: object) -> Action:
    label = label or NAMES[operation].label.format_map(arguments)
    return Action(label=label, operation=operation, arguments=arguments)


def command(action: Action) -> str:
    """As it is typed in a shell."""
    words, flags = ["timon"], dict(action.arguments)
    for text, name, _, _ in Formatter().parse(NAMES[action.operation].command):
        words += text.split()
        if name in flags:
            words += [str(flags.pop(name))]
    return shlex.join([*words, *(word for each in flags.items() for word in _flag(*each))])


def _flag(name: str, value: object) -> list[str]:
    flag = name.replace("_", "-")
    match value:
        case None if name == "project":
            return ["--no-project"]
        case None:
            return ["--clear", name]
        case bool():
            return [f"--{flag}" if value else f"--no-{flag}"]
        case list():
            return [word for each in value for word in _flag(name, each)]
    return [f"--{flag}={value}"] if str(value).startswith("-") else [f"--{flag}", str(value)]


class Hint(str):
    """A cure in words, which knows the actions that it names. An f-string would forget them."""

    actions: tuple[Action, ...]

    def __new__(cls, words: str, *parts: object) -> Self:
        """Each `{}` in the words takes an action, another hint or a plain value."""
        shown = [_quoted(part) if isinstance(part, Action) else part for part in parts]
        hint = super().__new__(cls, words.format(*shown) if parts else words)
        named = ((part,) if isinstance(part, Action) else actions_in(part) for part in parts)
        hint.actions = tuple(each for some in named for each in some)
        return hint


def _quoted(action: Action) -> str:
    return f"`{command(action)}`"


def actions_in(hint: object) -> tuple[Action, ...]:
    return hint.actions if isinstance(hint, Hint) else ()


def restored(text: str, actions: Iterable[Action]) -> Hint:
    """A hint that has been stored or sent as its text and its actions."""
    hint = Hint(text)
    hint.actions = tuple(actions)
    return hint


def reworded(hint: str, action: Action, words: str) -> str:
    """The hint with a surface's own words in place of this action's command."""
    return hint.replace(_quoted(action), words)


# The default of a record's `actions`.
FROM_HINT: Any = attrs.Factory(lambda record: actions_in(record.hint), takes_self=True)
