"""How often a conflict is resolved, and what its merger and its reviewer are told."""

from collections.abc import Sequence
from typing import Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import some
from timon_core.rules.values import clip

RESOLUTIONS = 3


def after_conflict(resolutions: int) -> Literal["resolve", "block"]:
    return "resolve" if resolutions < RESOLUTIONS else "block"


def resolution_brief(commits: Sequence[str], files: Sequence[str], other_side: str) -> str:
    return (
        f"Review how a merger resolved the conflicts in {some(files)}: "
        f"`git show --remerge-diff {' '.join(commits)}` shows just what it did. Approve only if "
        f"the result does all that each side was for, and no more.\n\n{other_side}"
    )


def other_side(name: str, changes: Sequence[tuple[str, str]]) -> str:
    """`changes` are what it did to the files in conflict, each as a headline and its purpose."""
    told = (f"### {title}\n\n{clip(purpose.strip(), 4000)}".strip() for title, purpose in changes)
    return "\n\n".join([f"## What the other side, {name}, was for", *told])


def base_rewritten(base: str, fork: str) -> str:
    """Merging such a branch would bring back commits that the user has dropped."""
    return (
        f"The history of {base} was rewritten, and this branch still holds commits that are no "
        f"longer part of it. In the task's worktree, run `git rebase --onto {base} {fork}`, and "
        "resolve any conflict."
    )


def conflict(base: str, files: Sequence[str]) -> str:
    return f"It conflicts with {base} in {some(files)}. Run `git merge {base}` and resolve that."


def nothing_kept(task_id: int, base: str, tip: str) -> str:
    """Landing it would release dependents onto a base that has none of the work."""
    return Hint(
        "The conflict was resolved by dropping all of this work: the result equals {0}. "
        "If {0} already does the job, run {1}.",
        base,
        action("tasks.mark_merged", id=task_id, sha=tip),
    )
