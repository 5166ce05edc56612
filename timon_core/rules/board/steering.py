"""Telling the agents of a chain something while it is under way."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.actions import TEXT, Hint, action, partial_action
from timon_core.rules.board.tasks import OPEN, Task
from timon_core.rules.delivery.merge_holds import sending_back
from timon_core.rules.errors import Conflict
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import Backend
from timon_core.rules.values import Text

SteeringText = Annotated[str, Text(10_000, r"(?s).*\S.*", "a message with some words in it")]
Reaches = Literal["next_call", "after_interrupt", "next_turn"]
MOST_OF_A_CHAIN = 20  # Each goes whole into every later brief.


@frozen(kw_only=True)
class Steer:
    """Something that a person has told a chain's agents."""

    author: str
    at: datetime
    text: str


@frozen(kw_only=True)
class Steering:
    """What a chain's agents have been told, the oldest first, and whether they can be told more."""

    steers: tuple[Steer, ...]
    open: bool


@frozen(kw_only=True)
class Steered:
    """When a message reaches an agent.

    With `next_call`, at the running agent's next model call. With `after_interrupt`, that agent is
    interrupted, and goes on with the message. With `next_turn`, none is running. `task_id` is the
    running agent's task, or else the chain's head. `sentence` says all that to a person.
    """

    task_id: int
    agent: str | None
    reaches: Reaches
    sentence: str


def steered(task_id: int, agent: str | None, reaches: Reaches) -> Steered:
    who = f"{agent}, at work on #{task_id},"
    sentence = {
        "next_call": f"{who} gets the message at its next model call.",
        "after_interrupt": f"{who} is interrupted, and goes on with the message.",
        "next_turn": f"The next agent to take a turn in the chain of #{task_id} gets the message.",
    }[reaches]
    return Steered(task_id=task_id, agent=agent, reaches=reaches, sentence=sentence)


def reaches(backend: Backend, *, in_turn: bool, closed: bool) -> Reaches:
    """An agent that has closed its task is about to end, and is not interrupted."""
    if in_turn and backend.command is None:
        return "next_call"
    return "after_interrupt" if in_turn and (backend.acp or not closed) else "next_turn"


def is_heard(chain: Sequence[Task], *, awaits_next_step: Sequence[int], running: bool) -> bool:
    """Whether any agent would get a message. The chain's head is first."""
    head = chain[0]

    def leads_to_a_turn(task: Task) -> bool:
        if task.id in awaits_next_step and task.type != "merge":
            return task.verdict != "approved" and head.pipeline == "full"
        return task.status == "BLOCKED" or (task.status in OPEN and task.type != "merge")

    return running or any(map(leads_to_a_turn, chain))


def check_heard(head_id: int, *, heard: bool) -> None:
    if not heard:
        raise Conflict(
            f"No agent has a turn to come on task #{head_id}, so none would hear this.",
            Hint(
                "See {}. Until it has landed, run {}.",
                action("tasks.why", id=head_id),
                sending_back(head_id),
            ),
        )


def check_approval(unheard: int) -> None:
    """A reviewer may have made up its mind in the very call during which a person wrote."""
    if unheard:
        raise Conflict(
            "A person has written about this work, and you have not been given the message yet.",
            "It comes next. Weigh it, then give your verdict again.",
        )


def check_room(head_id: int, earlier: int) -> None:
    if earlier >= MOST_OF_A_CHAIN:
        raise Conflict(
            f"Task #{head_id} has been steered {earlier} times, which is the limit.",
            Hint(
                "Say it in the description: {}.",
                partial_action(
                    "tasks.update", "Rewrite the description", id=head_id, description=TEXT
                ),
            ),
        )
