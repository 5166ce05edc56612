"""All that a person reads beside a chain's diff."""

from datetime import datetime

from timon_core.rules.board.tasks import Task, Verdict
from timon_core.rules.board.usage import Used
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.delivery.check_runs import Outcome
from timon_core.rules.delivery.comments import Comment
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class RoundReport:
    """What a coder, a reviewer or a person said on closing one task of a chain."""

    task_id: int
    author: str | None
    verdict: Verdict | None
    commit: str | None
    at: datetime
    text: str


@frozen(kw_only=True)
class LastCheck:
    """The latest run of the check that held a chain's work. `outcome` is null while it runs.

    It is `current` unless the work has gone back to its coder since.
    """

    outcome: Outcome | None
    current: bool
    at: datetime
    seconds: float
    output: str


@frozen(kw_only=True)
class Review:
    """A chain as its reviewer needs it. `task` is its head, with the brief and the guards' flags.

    `commit` is where its work stands, and `last_seen` the last other one that you have read.
    """

    task: Task
    why: Why
    commit: str | None
    last_seen: str | None
    reports: tuple[RoundReport, ...]
    check: LastCheck | None
    used: Used
    comments: tuple[Comment, ...]


@frozen(kw_only=True)
class Seen:
    """The commit of a chain that you have last read."""

    task_id: int
    commit: str
