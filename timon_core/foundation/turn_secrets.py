"""The secrets that a turn knows, kept sealed until its output has been wiped of them."""

import json
from collections.abc import Sequence
from typing import Any

from timon_core.foundation.home import Home
from timon_core.foundation.operation import Operation
from timon_core.foundation.rows import Row
from timon_core.foundation.sealing import seal, unseal
from timon_core.rules.team.redaction import Scrubber
from timon_core.rules.values import CommitMessage, Line, Prose, Reason

_FREE_TEXT = (Line, Prose, Reason, CommitMessage)
_LIVE_TURN = "SELECT id FROM run WHERE mission_id = ? AND ended_at IS NULL"


def note_known(home: Home, mission_id: int | None, values: Sequence[str]) -> None:
    """The turn that this mission is taking knows these values, so its log must not show them."""
    if not values or mission_id is None:
        return
    for (run_id,) in Row.raw(_LIVE_TURN, mission_id).tuples():
        home.turn_secrets.mkdir(mode=0o700, exist_ok=True)
        with (home.turn_secrets / f"{mission_id}.{run_id}").open("a") as file:
            file.write(seal(home, json.dumps(values)) + "\n")


def forget(home: Home, mission_id: int, run_id: int) -> None:
    (home.turn_secrets / f"{mission_id}.{run_id}").unlink(missing_ok=True)


def scrubber(home: Home, mission_id: int | None) -> Scrubber:
    """Ask before reading any output: a turn is forgotten only after it was wiped."""
    values: list[str] = []
    for path in home.turn_secrets.glob(f"{mission_id}.*"):
        try:
            *lines, _ = path.read_text().split("\n")
        except FileNotFoundError:
            continue
        values += [value for line in lines for value in json.loads(unseal(home, line))]
    return Scrubber(values)


def scrub_arguments(
    home: Home, mission_id: int, operation: Operation, arguments: dict[str, Any]
) -> dict[str, Any]:
    """An agent's free text goes on into cards, events and receipts."""
    texts = {
        name: value
        for name, value in arguments.items()
        if isinstance(value, str) and operation.parameters[name].hint in _FREE_TEXT
    }
    if not texts:
        return arguments
    scrub = scrubber(home, mission_id)
    return arguments | {name: scrub(text) for name, text in texts.items()}
