"""What a coder is told of private files, nested repositories and work in a submodule."""

from collections.abc import Sequence

from timon_core.rules.errors import some


def leak(paths: Sequence[str], branch: str) -> str:
    return (
        f"{some(paths)} is private to this machine and must be in no commit. Take it out of the "
        f"history of {branch}: deleting it in a later commit is not enough."
    )


def nested_repository(paths: Sequence[str]) -> str:
    return (
        f"{some(paths)} is a git repository inside this one, so none of its files would land. "
        "To land them, delete its `.git` and, if it is staged or committed, run `git rm --cached` "
        "on it. Otherwise make it a submodule, ignore it or delete it."
    )


def work_in_submodule(paths: Sequence[str]) -> str:
    return (
        f"The submodule {some(paths)} has edits or commits that exist only in this worktree, and "
        "cannot land from here. Undo them, or block the task and say what the submodule needs."
    )
