"""The changes between two commits, read by plumbing that no configuration alters."""

from collections.abc import Iterator

import attrs

from timon_core.host.delivery.git.commands import Git, printable
from timon_core.rules.delivery import diffs
from timon_core.rules.delivery.diffs import FileDiff

_COMPARE = ("-r", "-M", "--no-ext-diff", "--no-textconv", "--no-color")


def changed_files(git: Git, before: str, after: str) -> Iterator[FileDiff]:
    fields = iter(git.paths("diff-tree", *_COMPARE, "--numstat", before, after))
    room, patches = diffs.ROOM, 0
    for field in fields:
        added, removed, path = field.split("\t", 2)
        paths = [path] if path else [next(fields), next(fields)]  # A rename has two.
        file = FileDiff(
            path=printable(paths[-1]),
            old_path=None if path else printable(paths[0]),
            insertions=int(added) if added.isdigit() else None,
            deletions=int(removed) if removed.isdigit() else None,
        )
        if patches < diffs.MOST_PATCHES and diffs.is_worth_a_patch(file):
            patches += 1
            only = [f":(top,literal){each}" for each in paths]
            patch = printable(git("diff-tree", *_COMPARE, "-p", before, after, "--", *only))
            if len(patch) <= room:
                file, room = attrs.evolve(file, patch=patch), room - len(patch)
        yield file


def diff_size(git: Git, before: str, after: str) -> tuple[int, int, int]:
    """Files, insertions and deletions."""
    lines = git("diff-tree", "-r", "-M", "--numstat", before, after).splitlines()
    counts = [[int(n) if n.isdigit() else 0 for n in line.split("\t")[:2]] for line in lines]
    return len(counts), sum(each[0] for each in counts), sum(each[1] for each in counts)
