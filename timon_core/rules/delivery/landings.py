"""How work came into the base, and how a request to land it stands."""

from typing import Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Landing:
    """How a request to land stands. While it is `queued` or `waiting`, ask again."""

    task_id: int
    state: Literal["queued", "waiting", "refused", "landed"]
    merged_sha: str | None
    reason: str
    hint: str


@frozen
class Arrival:
    """How work came to be in the base. `span` is two commits there that differ by that work."""

    sha: str
    checked: bool = False
    verified: bool = True
    span: tuple[str, str] | None = None


def landed(task_id: int, sha: str, base: str) -> Landing:
    hint = Hint(
        "If the task is still open, close it: {}.", action("tasks.done", id=task_id, merged_sha=sha)
    )
    reason = f"It is in {base} as {sha}."
    return Landing(task_id=task_id, state="landed", merged_sha=sha, reason=reason, hint=hint)


def refused(task_id: int, findings: str) -> Landing:
    hint = Hint("Mend that, commit, and run {} again.", action("worktrees.land", id=task_id))
    return Landing(task_id=task_id, state="refused", merged_sha=None, reason=findings, hint=hint)


def doubt(task_id: int, base: str, sha: str) -> str:
    return Hint(
        "Its work seems to have been merged into {0} as {1}, but Timon cannot confirm that {0} "
        "still holds it. If so, run {2}.",
        base,
        sha[:10],
        action("tasks.mark_merged", id=task_id, sha=sha),
    )
