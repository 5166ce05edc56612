"""Finding the repository that a folder lies in."""

from pathlib import Path
from typing import NamedTuple

from timon_core.host.delivery.git.commands import OLDEST, Git, git_is_installed
from timon_core.rules.errors import InvalidInput, Unavailable, show, some


class Location(NamedTuple):
    git_dir: str
    prefix: str
    base: str


def _is_top(folder: Path) -> bool:
    """Git too passes over an empty `.git` folder."""
    return (folder / ".git").is_file() or (folder / ".git/HEAD").exists()


def locate(folder: Path, base: str | None) -> Location | None:
    """Where `folder` lies in its repository, and the base branch. None outside a repository."""
    top = next((each for each in (folder, *folder.parents) if _is_top(each)), None)
    if top is None:
        return None
    if not git_is_installed() and (top / ".git/HEAD").is_file():  # The board works without git.
        head = (top / ".git/HEAD").read_text("utf-8").strip().partition("ref: refs/heads/")[2]
        if base or head:
            prefix = "".join(f"{part}/" for part in folder.relative_to(top).parts)
            return Location(str(top / ".git"), prefix, base or head)
    git = Git(folder)
    version = git("version").split()[2]
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST:
        raise Unavailable(f"git {version} is too old for Timon.", "Install git 2.38 or later.")
    git_dir = git("rev-parse", "--path-format=absolute", "--git-common-dir")
    branches = git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()
    if not branches:
        raise InvalidInput(
            f"The repository at {folder} has no commit yet.",
            "Make one there, for instance with `git commit --allow-empty -m Start`.",
        )
    chosen = base or git.branch()
    if chosen not in branches:
        problem = f"has no branch {show(chosen)}" if chosen else "is not on a branch"
        raise InvalidInput(
            f"The repository at {folder} {problem}.",
            f"Name the base branch with --base: one of {some(branches)}.",
        )
    return Location(git_dir, git("rev-parse", "--show-prefix"), chosen)
