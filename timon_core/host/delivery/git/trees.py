"""Merging and editing trees, with no checkout."""

import tempfile
from collections.abc import Sequence

from timon_core.host.delivery.git.commands import Git, printable

# For commits that only stand in for a tree, and that nobody will see.
_NOBODY = {
    f"GIT_{role}_{field}": "timon"
    for role in ("AUTHOR", "COMMITTER")
    for field in ("NAME", "EMAIL")
}


def tree_of(git: Git, commit: str) -> str:
    return git("rev-parse", f"{commit}^{{tree}}")


def merged_tree(git: Git, ours: str, theirs: str, ancestor: str | None = None) -> str | list[str]:
    """The merge of two commits, or the paths in conflict.

    With `ancestor`, only what `theirs` has changed since then is applied to `ours`.
    """
    if ancestor:  # Before git 2.40, merge-tree cannot be told the merge base.
        ours, theirs = (stand_in(git, f"{each}^{{tree}}", ancestor) for each in (ours, theirs))
    flags = ("--write-tree", "-z", "--name-only", "--no-messages")
    reply = git.attempt("merge-tree", *flags, ours, theirs)
    tree, *conflicts = reply.out.rstrip("\0").split("\0")
    if reply.code > 1 or not tree:  # A bad ref exits 1 too, but prints no tree.
        raise git.failure("merge-tree", reply)
    if reply.code == 1:
        return [printable(path) for path in conflicts] or ["(a renamed folder)"]
    return tree


def stand_in(git: Git, tree: str, parent: str) -> str:
    return git.commit_tree(tree, [parent], "A tree of Timon's", env=_NOBODY)


def with_files_of(git: Git, commit: str, source: str, paths: Sequence[str]) -> str | None:
    """The tree of `commit`, with these files as `source` has them. None if it lacks one."""
    listed = git.paths("ls-tree", "--full-tree", source, "--", *(f":(literal){p}" for p in paths))
    if len(listed) < len(set(paths)):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git("read-tree", commit, env=env)
        for entry in listed:
            facts, _, path = entry.partition("\t")
            mode, _, blob = facts.split()
            git("update-index", "--add", "--replace", "--cacheinfo", mode, blob, path, env=env)
        return git("write-tree", env=env)
