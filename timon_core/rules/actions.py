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
        return _python_call(self)


class Blank(str):
    """Stands for an argument that only the reader can give, as the word that its command shows."""


TEXT, NAME, SHA, ID = map(Blank, ("TEXT", "NAME", "SHA", "ID"))


@frozen(kw_only=True)
class PartialAction:
    """An action once its `missing` arguments are added. Each has the word that stands for it."""

    label: str
    operation: str
    arguments: dict[str, Any] = attrs.field(hash=False)
    missing: dict[str, str] = attrs.field(hash=False)

    def __str__(self) -> str:
        return _python_call(self)


AnyAction = Action | PartialAction


def action(operation: str, /, label: str | None = None, **arguments: object) -> Action:
    label = label or NAMES[operation].label.format_map(arguments)
    return Action(label=label, operation=operation, arguments=arguments)


def partial_action(
    operation: str, /, label: str | None = None, **arguments: object
) -> PartialAction:
    missing = {name: str(value) for name, value in arguments.items() if isinstance(value, Blank)}
    return PartialAction(
        label=label or NAMES[operation].label.format_map(arguments),
        operation=operation,
        arguments={name: value for name, value in arguments.items() if name not in missing},
        missing=missing,
    )


def missing_in(action: AnyAction) -> dict[str, str]:
    return action.missing if isinstance(action, PartialAction) else {}


def _python_call(action: AnyAction) -> str:
    given = [f"{name}={value!r}" for name, value in action.arguments.items()]
    given += [f"{name}=..." for name in missing_in(action)]
    return f"timon.{action.operation}({', '.join(given)})"


def command(action: AnyAction) -> str:
    """As it is typed in a shell."""
    words, flags = ["timon"], action.arguments | missing_in(action)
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

    named: tuple[AnyAction, ...]

    def __new__(cls, words: str, *parts: object) -> Self:
        """Each `{}` in the words takes an action, another hint or a plain value."""
        shown = [_quoted(part) if isinstance(part, AnyAction) else part for part in parts]
        hint = super().__new__(cls, words.format(*shown) if parts else words)
        named = ((part,) if isinstance(part, AnyAction) else named_in(part) for part in parts)
        hint.named = tuple(each for some in named for each in some)
        return hint

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(each for each in self.named if isinstance(each, Action))

    @property
    def partial_actions(self) -> tuple[PartialAction, ...]:
        return tuple(each for each in self.named if isinstance(each, PartialAction))


def _quoted(action: AnyAction) -> str:
    return f"`{command(action)}`"


def named_in(hint: object) -> tuple[AnyAction, ...]:
    return hint.named if isinstance(hint, Hint) else ()


def restored(text: str, actions: Iterable[AnyAction]) -> Hint:
    """A hint that has been stored or sent as its text and its actions."""
    hint = Hint(text)
    hint.named = tuple(actions)
    return hint


def reworded(hint: str, action: AnyAction, words: str) -> str:
    """The hint with a surface's own words in place of this action's command."""
    return hint.replace(_quoted(action), words)


def _from_hint(name: str) -> Any:
    return attrs.Factory(lambda record: getattr(record.hint, name, ()), takes_self=True)


# The defaults of a record's `actions` and `partial_actions`.
FROM_HINT, PARTIAL_FROM_HINT = _from_hint("actions"), _from_hint("partial_actions")
