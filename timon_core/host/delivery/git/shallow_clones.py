"""Shallow clones. All worktrees share one list of the commits at which history is cut off."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from timon_core.host.delivery.git.commands import QUIET, Git
from timon_core.host.delivery.git.network import ask

_DEPTHS = (50, 500, 5000)


def is_shallow(git_dir: Path) -> bool:
    return (git_dir / "shallow").exists()


def uncover(git: Git, git_dir: Path) -> None:
    """Remove each cut whose history is here after all. It needs no network."""
    file = git_dir / "shallow"
    # The file is gone once someone unshallows, and locked while someone fetches.
    with contextlib.suppress(FileNotFoundError, FileExistsError):
        listed = file.read_text()
        if needless := _needless(git.folder, listed, file.stat().st_mtime_ns):
            _replace(file, listed, [cut for cut in listed.split() if cut not in needless])


@lru_cache(maxsize=64)
def _needless(top: Path, listed: str, changed_at: int) -> frozenset[str]:
    git, cuts = Git(top), listed.split()
    # With `--missing`, a partial clone does not fetch what it is asked about.
    look = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    # The raw header still names the parents that the cut hides.
    parents: dict[str, list[str]] = {}
    for entry in git(*look, "--header", stdin=listed).split("\0")[:-1]:
        cut, *header = entry.partition("\n\n")[0].split("\n")
        parents[cut] = [line[7:] for line in header if line.startswith("parent ")]
    wanted = "".join(f"{parent}\n" for cut in cuts for parent in parents.get(cut, ()))
    here = set(git(*look, stdin=wanted).split())

    def is_whole(commits: Sequence[str]) -> bool:
        walk = ("rev-list", "--quiet", "--objects", "--missing=allow-promisor", *commits)
        return here.issuperset(commits) and git.attempt(*walk, "--not", "--all").code == 0

    return frozenset(cut for cut, hidden in parents.items() if hidden and is_whole(hidden))


def _replace(file: Path, expected: str, cuts: Sequence[str]) -> None:
    """Under git's own lock, which is held for as short a time as can be."""
    lock = file.with_suffix(".lock")
    with tempfile.TemporaryDirectory(prefix="timon-", dir=file.parent) as scratch:
        (draft := Path(scratch, "shallow")).write_text("".join(f"{cut}\n" for cut in cuts))
        os.link(draft, lock)
        try:
            if file.read_text() != expected:
                return
            if cuts:
                draft.replace(file)
            else:
                file.unlink()
        finally:
            lock.unlink()


def connect(git: Git, commits: Sequence[str], remote: Callable[[], str], branch: str) -> None:
    """Fetch more of the branch's history, until the commits have a common ancestor."""
    flags = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    for depth in _DEPTHS:
        if git.attempt("merge-base", "--octopus", *commits).code != 1:
            return
        fetch = ["git", *QUIET, "fetch", *flags, "--refmap=", f"--deepen={depth}"]
        try:
            if ask([*fetch, "--", remote(), f"refs/heads/{branch}"], git.folder).complaint:
                return
        except TimeoutError:
            return
