"""What the engine asks of an agent CLI."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from attrs import Factory, frozen

from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs
from timon_core.rules.missions.turns import Ending, Entry, Spend

# Longer than a ten-minute test suite or form, and shorter than the silence that ends a turn.
TOOL_TIMEOUT_MS = 15 * 60_000


@frozen
class Live:
    """The CLI is talked to while it runs."""

    dialogue: str  # A module of `backends.live`.
    opening: Mapping[str, Any]  # What that dialogue starts from, as JSON. It may hold secrets.
    starts_alone: bool = False  # Two that start at once would race on the user's state.


@frozen
class Invocation:
    argv: Sequence[str]
    env: Mapping[str, str]
    stdin: str
    # Matches the line after which this CLI may hang, and should be given only a moment more.
    last_words: str | None = None
    live: Live | None = None  # With it, `stdin` is not used.


@frozen(kw_only=True)
class Output:
    """What an ended process left. `lines` may be cut short or hold anything at all."""

    exit_code: int
    lines: Iterable[str]
    stderr_tail: str
    folder: Path
    now: datetime
    went_silent: bool = False  # The watchdog ended it.
    before: Spend = Factory(Spend)  # What the session had used before this turn.

    @property
    def complaint(self) -> str:
        return re.sub(r"\x1b\[[0-9;]*m", "", self.stderr_tail).strip()


class Driver(Protocol):
    @property
    def variables(self) -> Sequence[str]:
        """Patterns of the environment variables that are this CLI's own."""

    def state(self) -> Sequence[Path]:
        """The folders that it writes. A confined mission gets folders of its own in their place."""

    def needs(self, env: Mapping[str, str]) -> Needs:
        """What it must see and reach if confined. `env` is what it inherits from Timon."""

    def invocation(self, turn: Turn) -> Invocation:
        """Write what the CLI needs into `turn.folder`."""

    def entries(self, line: str) -> Iterable[Entry]:
        """What one line of standard output adds to the log."""

    def ending(self, output: Output) -> Ending: ...


def write_file(path: Path, content: str | Mapping[str, Any]) -> Path:
    """Text as it is, a mapping as JSON. It may hold a token, so only its owner can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def state_folder(variable: str, default: str, inner: str = "") -> Path:
    """A mission's own variables have no say in it."""
    return Path(os.environ.get(variable) or Path.home() / default, inner)
