"""A checkout's whole state as one commit, and the bundles that carry it between machines.

A snapshot's tree is the folder as it stands. Its parents are HEAD and the commit being merged, if
any, and its message lists the paths that are still in conflict. Equal states give equal snapshots.
"""

import json
import uuid
from collections.abc import Sequence
from pathlib import Path

from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.rules.errors import InvalidInput

_ALWAYS_THE_SAME = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Timon"), ("EMAIL", "timon@localhost"), ("DATE", "@0 +0000"))
}


def pack(work: WorkFolder) -> str:
    head, merging = work.git("rev-parse", "HEAD"), work.git.commit("MERGE_HEAD")
    conflicts = work.unmerged() if merging else []
    return make(work.git, work.tree(), [head, *filter(None, [merging])], conflicts)


def make(git: Git, tree: str, parents: Sequence[str], conflicts: Sequence[str] = ()) -> str:
    return git.commit_tree(tree, parents, json.dumps(conflicts), env=_ALWAYS_THE_SAME)


def unpack(work: WorkFolder, snapshot: str) -> None:
    """Make the checkout and its branch what the snapshot says, whatever they hold now."""
    (head, *merging), conflicts = _label(work.git, snapshot)
    work.force_to(head)
    if merging:
        work.merge_in(merging[0], merging[0][:10], conclude=False)
    work.overlay(snapshot, undecided=conflicts)


def _label(git: Git, snapshot: str) -> tuple[list[str], list[str]]:
    header, _, message = git("cat-file", "commit", snapshot).partition("\n\n")
    parents = [line[7:] for line in header.splitlines() if line.startswith("parent ")]
    try:
        conflicts = json.loads(message)
    except ValueError:
        conflicts = None
    if len(parents) not in (1, 2) or not isinstance(conflicts, list):
        raise InvalidInput(
            f"{snapshot[:10]} is no checkout that a worker packed.", "Run one version of Timon."
        )
    return parents, conflicts


def write_bundle(git: Git, file: Path, commits: Sequence[str], *, known: str | None) -> None:
    """`known` is a commit that the receiver has, with all its history."""
    # A bundle carries only what a ref names.
    refs = {f"refs/timon/parcels/{uuid.uuid4().hex}": commit for commit in commits}
    try:
        for ref, commit in refs.items():
            git("update-ref", ref, commit)
        left_out = [f"^{known}"] if known and git.commit(known) else []
        git("bundle", "create", "--quiet", file, *refs, *left_out)
    finally:
        for ref in refs:
            git("update-ref", "-d", ref)


def read_bundle(git: Git, file: Path, snapshot: str) -> None:
    """Takes its objects, and none of its refs: a bundle cannot move a branch."""
    git("bundle", "unbundle", file)
    git("rev-list", "--objects", "--quiet", snapshot, "--not", "--all")  # Fails if any is missing.
    _label(git, snapshot)
