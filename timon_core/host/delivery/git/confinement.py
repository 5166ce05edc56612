"""The parts of a repository that a confined process may write: no tags, stash or other branches."""

import os
from pathlib import Path

from timon_core.rules.confinement.policy import Reach


def checkout_reach(folder: Path, admin: Path, top: Path, git_dir: Path) -> Reach:
    """What a process in one of Timon's checkouts needs, short of moving any branch."""
    stores = [git_dir / name for name in ("objects", "lfs")]
    # Git follows these from outside too, so an agent must not be able to redirect them.
    signposts = [admin / name for name in ("gitdir", "commondir", "config.worktree")]
    if not os.path.lexists(signposts[-1]):
        signposts[-1].touch()
    # Or an agent could name another project's store there, and be shown it.
    (git_dir / "objects/info").mkdir(exist_ok=True)
    signposts += [(git_dir / "objects/info").resolve()]
    return Reach(
        writable=[folder, admin, *(each.resolve() for each in stores if each.exists())],
        readable=[top, git_dir, folder / ".git", *signposts, *_borrowed(git_dir / "objects")],
    )


def _borrowed(objects: Path) -> list[Path]:
    """The stores of other repositories, as after `git clone --reference`."""
    try:
        lines = (objects / "info/alternates").read_text().splitlines()
    except FileNotFoundError:
        return []
    stores = ((objects / line).resolve() for line in lines)
    return [each for each in stores if (each / "pack").is_dir()]


def branch_reach(git_dir: Path, branch: str, *, confined: bool) -> Reach:
    """With all of `refs` an agent could move the base, so it gets its own branch's folder."""
    keep = keep_file(git_dir, branch)
    folders = [keep.parent, git_dir / "logs" / keep.parent.relative_to(git_dir)]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    if confined and not os.path.lexists(keep):
        keep.touch()
    return Reach(writable=[folder.resolve() for folder in folders])


def keep_file(git_dir: Path, branch: str) -> Path:
    """Without it, the user's `git gc` would remove the folder that a confined agent has mounted."""
    return (git_dir / "refs/heads" / branch).with_name("keep.lock")
