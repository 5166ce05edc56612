"""A chain's worktree, as a caller gets it."""

from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Worktree:
    """The checkout and branch that a code task shares with its reviews, repairs and merge."""

    task_id: int
    branch: str
    base: str
    path: str | None
    head: str | None
    changes: tuple[str, ...]
    problem: str | None
