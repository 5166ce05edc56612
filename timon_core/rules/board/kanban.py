"""Tasks as a board shows them."""

from datetime import datetime

from timon_core.rules.board.ideas import Progress, Urgency
from timon_core.rules.board.tasks import Task
from timon_core.rules.board.usage import Used
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Neighbour:
    """A task at the other end of a dependency."""

    id: int
    title: str
    status: str


@frozen(kw_only=True)
class Tile:
    """A task, with all that a board shows beside it.

    `backend` and `model` are what it would start on, or else what it last ran on. `why` is null
    once its chain is over, and `started_at` unless it is in progress. `urgency` and `progress` are
    the tags of its idea. `mission_id` is its latest attempt. Each list of neighbours holds the
    first twenty. `used` is what a task in progress has used, up to its latest model call.
    """

    task: Task
    why: Why | None
    agent: str | None
    role: str | None
    icon_url: str | None
    backend: str | None
    model: str | None
    mission_id: int | None
    started_at: datetime | None
    urgency: Urgency | None
    progress: Progress | None
    waits_on: tuple[Neighbour, ...]
    unblocks: tuple[Neighbour, ...]
    used: Used | None = None


@frozen(kw_only=True)
class Column:
    """A page of one status. `total` counts all its tasks that match."""

    items: tuple[Tile, ...]
    next_cursor: str | None
    total: int


@frozen(kw_only=True)
class Columns:
    """The whole board."""

    pending: Column
    in_progress: Column
    blocked: Column
    done: Column


@frozen(kw_only=True)
class Graph:
    """Open tasks that have dependencies, and those at the other end. `unlisted` did not fit."""

    tasks: tuple[Task, ...]
    unlisted: int
