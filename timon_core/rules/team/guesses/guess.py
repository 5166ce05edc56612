"""A guess at one of a project's fields."""

from typing import Literal

from timon_core.rules.lazy import frozen

GuessName = Literal[
    "name",
    "base",
    "setup",
    "check",
    "copy",
    "merge_style",
    "forge",
    "backend",
    "confinement",
    "daily_budget",
]


@frozen(kw_only=True)
class Guess:
    """The `value` to use, and its `source`. It is `kept` if it is in force already.

    An `offer` is another value, which is used only at a person's word. `note` says why.
    The files of `copy` are quoted as for a shell, and `daily_budget` is in dollars.
    """

    name: GuessName
    value: str | None
    source: str
    kept: bool = False
    offer: str | None = None
    note: str | None = None


@frozen(kw_only=True)
class Guesses:
    """All that is proposed for the folder `cwd`. `project` is the one that it is already.

    With `sets_default_backend`, the backend is for the setting, and not for the project's roles.
    """

    cwd: str
    project: str | None
    guesses: tuple[Guess, ...]
    sets_default_backend: bool
