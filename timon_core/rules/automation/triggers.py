"""When this happens, do that. A routine is a trigger with a schedule and a task."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from operator import eq
from typing import Annotated, Any, Literal

from attrs import Factory, asdict

from timon_core.rules.access.permissions import Caller
from timon_core.rules.automation import templates
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.errors import Forbidden, InvalidInput, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Between, Text

Source = Literal["cron", "event", "webhook"]
Scheme = Literal["github", "gitlab", "standard"]
Action = Literal["task", "idea", "notification", "workflow", "webhook", "sync"]
EventKind = Literal[
    "task.done", "task.landed", "task.blocked", "mission.completed", "idea.done", "todo_resolved"
]
Outcome = Literal["fired", "sending", "sent", "filtered", "duplicate", "skipped", "failed"]
PerHour = Annotated[int, Between(1, 1000)]
Url = Annotated[str, Text(2000)]
SigningSecret = Annotated[str, Text(500, r"\S([^\r\n]*\S)?", "one line", concealed=True)]

ROOTS = ("payload", "event")

TOLD = {  # What an event's payload has of its subject. It may leave Timon, so no description.
    "task": ("id", "title", "type", "chain_id", "summary", "blocked_reason", "merged_sha"),
    "mission": ("id", "agent"),
    "idea": ("id", "title", "links", "reference", "resolution", "public_note", "duplicate_of"),
}

_WORDS = ("title", "text")
_SOURCE_TAKES = {"cron": ("timezone",), "event": (), "webhook": ("secret",)}
_ACTION_TAKES = {
    "task": (*_WORDS, "agent", "task_type", "priority"),
    "idea": _WORDS,
    "notification": _WORDS,
    "workflow": ("workflow",),
    "webhook": (*_WORDS, "url"),
    "sync": (),
}
_ACTION_NEEDS = {"workflow": "workflow", "webhook": "url"}


@frozen(kw_only=True)
class Routine:
    """A task on each tick of a cron. `problem` says why its last tick made none."""

    id: int
    name: str
    enabled: bool
    cron: str
    timezone: str
    next_runs: tuple[datetime, ...]
    agent_name: str
    task_type: TaskType
    project: str | None
    prompt: str
    last_task_id: int | None
    problem: str | None
    created_by: str
    created_at: datetime


@frozen(kw_only=True)
class Trigger:
    """A source and an action. The two secrets are given once, when Timon makes them."""

    id: int
    name: str
    enabled: bool
    source: Source
    cron: str | None
    timezone: str | None
    next_runs: tuple[datetime, ...]
    event: EventKind | None
    webhook: Scheme | None
    path: str | None  # Where the server takes its deliveries.
    filter: tuple[str, ...]
    per_hour: int
    action: Action
    title: str
    text: str
    project: str | None
    agent: str | None
    task_type: TaskType | None
    priority: int | None
    workflow: str | None
    host: str | None  # Of its outgoing webhook, whose address may hold a key.
    problem: str | None
    created_by: str
    created_at: datetime
    secret: str | None = None
    signing_secret: str | None = None


@frozen(kw_only=True)
class Firing:
    """What came of a tick, an event or a delivery."""

    at: datetime
    outcome: Outcome
    detail: str
    task_id: int | None = None
    todo_id: int | None = None
    retry_at: datetime | None = None


@frozen(kw_only=True)
class Rehearsal:
    """What a trigger would do. `text` is the brief, the description or the message."""

    fires: bool
    detail: str
    title: str | None
    text: str | None
    payload: dict[str, Any]


@frozen(kw_only=True)
class TriggerEvent:
    """A tick, an event or a delivery, with the triggers that led to it. One from outside is 0.

    It repeats an earlier delivery that had its `key` or its `digest`.
    """

    event: str
    payload: dict[str, Any] = Factory(dict)
    causes: tuple[int, ...] = ()
    key: str | None = None
    digest: str | None = None

    @property
    def values(self) -> dict[str, object]:
        return {"payload": self.payload, "event": self.event}


def check_shape(action: Action, given: Mapping[str, object]) -> None:
    """`given` are the optional arguments. None of them may be passed over in silence."""
    sources = [name for name in _SOURCE_TAKES if given[name] is not None]
    if len(sources) != 1:
        raise InvalidInput(
            f"A trigger has one source, and this one has {' and '.join(sources) or 'none'}.",
            f"Give one of {some(_SOURCE_TAKES)}.",
        )
    parts = ("source", sources[0], _SOURCE_TAKES), ("action", action, _ACTION_TAKES)
    for part, chosen, takes in parts:
        for owner, names in takes.items():
            for name in names:
                if given[name] not in (None, "") and name not in takes[chosen]:
                    raise InvalidInput(
                        f"The {part} {chosen} takes no {name}.",
                        f"Leave it out: it is for the {part} {owner}.",
                    )
    if (needed := _ACTION_NEEDS.get(action)) and given[needed] is None:
        raise InvalidInput(f"The action {action} has no {needed}.", f"Give {needed}.")


def check_known(reader: str, paths: Iterable[str], event: str | None) -> None:
    """Timon writes the payload of an event or a tick, so a path that is never there is a slip."""
    known = ["at"]
    if event:
        subject = "idea" if event == "todo_resolved" else event.partition(".")[0]
        known += ["project", *(f"{subject}.{name}" for name in TOLD[subject])]
    for path in paths:
        root, *keys = path.split(".")
        if not any(all(map(eq, keys, each.split("."))) for each in known):
            raise InvalidInput(
                f"{reader} reads {path}, which {event or 'a schedule'} never gives.",
                f"It gives {', '.join(f'{root}.{each}' for each in known)}.",
            )


def reshaped(
    trigger: Trigger, secrets: Mapping[str, str], changes: Mapping[str, object]
) -> dict[str, Any]:
    """The arguments that would create the trigger as it is to be."""
    for source in "cron", "event":
        if source in changes and source != trigger.source:
            raise InvalidInput(
                f"The trigger {trigger.name} has no {source}: its source is its {trigger.source}.",
                "For another kind of source, create another trigger.",
            )
    shape = asdict(trigger) | {name: secrets.get(name) for name in ("secret", "url")}
    if changes.get("action", trigger.action) != trigger.action:
        kept = _ACTION_TAKES[str(changes["action"])]
        shape |= {name: None for name in _ACTION_TAKES[trigger.action] if name not in kept}
    return shape | dict(changes)


def check_editor(caller: Caller, account_id: int, name: str) -> None:
    """Not even an admin: it hears what is private to its account, and could be made to tell."""
    if account_id != caller.account_id:
        raise Forbidden(
            f"The trigger {name} belongs to another account.",
            "Make one of your own. An admin can disable or remove this one.",
        )


def deed_of(trigger: Trigger) -> str:
    return {
        "task": "It creates a task.",
        "idea": "It adds an idea.",
        "notification": "It sends a notification.",
        "workflow": f"It runs the workflow {trigger.workflow}.",
        "webhook": f"It sends a webhook to {trigger.host}.",
    }[trigger.action]


def brief(title: str, text: str, cause: TriggerEvent) -> str:
    """What an agent may come to read. Every value from outside is marked."""
    if not any(templates.paths_in(f"{title}\n{text}", root) for root in ROOTS):
        return text
    marked = templates.render(text, cause.values, write=templates.untrusted, lenient=True)
    return f"{templates.UNTRUSTED_NOTICE}\n\n{marked}".strip()
