"""A conversation is a mission without a task. It takes a turn whenever something is said to it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Any, Literal

from attrs import evolve

from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import TEXT, Hint, partial_action
from timon_core.rules.board.readiness import Wait
from timon_core.rules.board.usage import Used
from timon_core.rules.errors import Forbidden
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.missions.turns import Mission
from timon_core.rules.values import clip

# The first three are heard by the agent. `agent` is its own answer; a `notice` is for the reader.
Speaker = Literal["person", "peer", "timon", "agent", "notice"]
HEARD: tuple[Speaker, ...] = ("person", "peer", "timon")
Work = Literal["conversation", "setup", "tour", "errand", "task", "code-self"]

MAX_DEPTH = 3
MAX_SPAWNED = 50
MAX_AT_ONCE = 20
MAX_UNATTENDED = 50
GO_ON = "A spending cap has cut this turn short. Once there is room, go on from there."
_RECALLED = 60_000  # Characters.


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


def check_spawn(*, depth: int, spawned: int, at_once: int) -> None:
    """Refused, not queued: a parent that waited for a slot held by its own kind could hang."""
    if depth > MAX_DEPTH:
        raise Forbidden(
            f"Missions started by agents go at most {MAX_DEPTH} levels deep.",
            "Do the work yourself.",
        )
    if spawned >= MAX_SPAWNED:
        raise Forbidden(
            f"You have started {MAX_SPAWNED} missions with no word from a person.",
            "Report what is left in your answer.",
        )
    if at_once >= MAX_AT_ONCE:
        raise Forbidden(
            f"{MAX_AT_ONCE} missions that agents started are under way, which is the limit.",
            "Wait for one with mission_wait, or put the work on the Kanban.",
        )


def may_read(caller: Caller, account_id: int) -> bool:
    """A conversation is its account's own. Those who manage the accounts may look in."""
    return caller.account_id == account_id or reads_all(caller)


def reads_all(caller: Caller) -> bool:
    return not caller.is_mission and caller.holds("users:manage")


def check_steering(caller: Caller, id: int, account_id: int, ancestors: Sequence[int]) -> None:
    """Whoever instructs a mission uses its rights, so only those it came from may."""
    if caller.is_mission and caller.mission_id not in ancestors:
        raise Forbidden(
            f"{caller.name} did not start mission {id}, and may not steer it.",
            "Write to its agent with agent_send_message.",
        )
    if not may_read(caller, account_id):
        raise Forbidden(
            f"Mission {id} acts for another account than {caller.name}.",
            Hint(
                "Start one of your own with {}.",
                partial_action("missions.spawn", agent="main", prompt=TEXT),
            ),
        )


def pause_wait(pause: Wait | None, *, addressed: bool) -> Wait | None:
    """A pause holds what would start by itself. A person who writes is still answered."""
    return None if addressed else pause


def is_answer(speaker: str, data: Mapping[str, object]) -> bool:
    return speaker == "agent" or data.get("kind") == "card"


def with_files(remark: Remark, folder: PurePath) -> Remark:
    """For an agent, which finds the remark's files below `folder`."""
    if not (files := remark.data.get("files")):
        return remark
    paths = "".join(f"\n- {folder / str(each['id']) / each['name']}" for each in files)
    return evolve(remark, text=f"{remark.text}\n\nFiles sent with this message:{paths}")


def spoken(remarks: Sequence[Remark]) -> str:
    """A person's words stand bare. Any other's are labelled, so that none can pose as a person."""
    return "\n\n".join(map(_labelled, remarks))


def prompt(new: Sequence[Remark], earlier: Sequence[Remark], cut_short: str = "") -> str:
    """`earlier` is for an agent that has no session in which to remember it."""
    told = "\n\n".join(f"[{each.author}] {clip(each.text, 10_000)}" for each in earlier)
    past = with_output("This conversation so far:", told[-_RECALLED:]) if told else ""
    return "\n\n".join(filter(None, (past, cut_short, spoken(new)))) + "\n"


def _labelled(remark: Remark) -> str:
    if remark.speaker == "peer":
        return with_output(f"The agent {remark.author} writes:", remark.text)
    return f"[Timon] {remark.text}" if remark.speaker == "timon" else remark.text


def mission_return(id: int, agent: str, *, answer: str | None, error: str | None) -> str:
    if error is not None:
        return with_output(f"Mission {id} ({agent}), which you started, has failed:", error)
    news = f"Mission {id} ({agent}), which you started, has answered."
    return with_output(news, clip(answer or "", 20_000))
