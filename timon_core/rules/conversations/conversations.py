"""A conversation is a mission without a task. It takes a turn whenever something is said to it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from timon_core.rules.board.usage import Used
from timon_core.rules.board.wait_reasons import Wait
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.turns import Mission

# The first three are heard by the agent. `agent` is its own answer; a `notice` is for the reader.
Speaker = Literal["person", "peer", "timon", "agent", "notice"]
HEARD: tuple[Speaker, ...] = ("person", "peer", "timon")
Work = Literal["conversation", "setup", "tour", "errand", "task", "code-self"]


@frozen(kw_only=True)
class Remark:
    """One thing said in a mission. It is `queued` until a turn takes it.

    `data` is for a client that draws more than the text. Its `kind` says what it holds.
    """

    id: int
    mission_id: int
    speaker: Speaker
    author: str
    text: str
    data: dict[str, Any]
    turn: int | None
    queued: bool
    at: datetime


@frozen(kw_only=True)
class Awaited:
    """`answer` is the agent's last, and null if it has yet to give one."""

    mission: Mission
    answer: str | None
    timed_out: bool


@frozen(kw_only=True)
class Summary:
    """A mission at a glance, taken from its record. No model is asked."""

    mission: Mission
    asked: str
    answer: str | None
    task_ids: tuple[int, ...]
    mission_ids: tuple[int, ...]
    used: Used


@frozen(kw_only=True)
class ScopeStopped:
    """What was stopped, and how to take it up again."""

    mission_ids: tuple[int, ...]
    task_ids: tuple[int, ...]
    hint: str


@frozen(kw_only=True)
class Toolset:
    """A model pays for its list of tools in every call, so a mission gets those of its `work`."""

    complete: bool
    work: Work | None  # None for a caller that is no mission.
    permission_prompt: bool  # Its CLI asks a person before it does more than it may.
    excluded_tools: tuple[str, ...]  # Its agent's and its repository's.


def title_of(prompt: str) -> str:
    line = " ".join(prompt.strip().partition("\n")[0].split())
    return line if len(line) <= 60 else f"{line[:59]}…"


def pause_wait(pause: Wait | None, *, addressed: bool) -> Wait | None:
    """A pause holds what would start by itself. A person who writes is still answered."""
    return None if addressed else pause


def is_answer(speaker: str, data: Mapping[str, object]) -> bool:
    return speaker == "agent" or data.get("kind") == "card"
