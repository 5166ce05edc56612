"""The changes between two commits, read by plumbing that no configuration alters."""

import re
from collections.abc import Iterator
from itertools import groupby

import attrs

from timon_core.host.delivery.git.commands import Git, printable
from timon_core.rules.delivery import diffs
from timon_core.rules.delivery.diffs import FileDiff

_COMPARE = ("-r", "-M", "--no-ext-diff", "--no-textconv", "--no-color")


def changed_files(git: Git, before: str, after: str, only: str | None = None) -> list[FileDiff]:
    """With `only`, that one file, which may then be much longer."""
    fields = git.paths("diff-tree", *_COMPARE, "--numstat", before, after)
    files = {paths: file for paths, file in _counted(iter(fields)) if only in (None, file.path)}
    wanted = diffs.worth_a_patch(files, alone=only is not None)
    patches = _patches(git, before, after, [path for paths in wanted for path in paths])
    room = diffs.ROOM
    for paths in wanted:
        if (patch := patches.get(paths)) and len(patch) <= room:
            files[paths], room = attrs.evolve(files[paths], patch=patch), room - len(patch)
    return [*files.values()]


def _counted(fields: Iterator[str]) -> Iterator[tuple[tuple[str, ...], FileDiff]]:
    for field in fields:
        added, removed, path = field.split("\t", 2)
        paths = (path,) if path else (next(fields), next(fields))  # A rename has two.
        file = FileDiff(
            path=printable(paths[-1]),
            old_path=None if path else printable(paths[0]),
            insertions=int(added) if added.isdigit() else None,
            deletions=int(removed) if removed.isdigit() else None,
        )
        yield paths, file


def _patches(git: Git, before: str, after: str, paths: list[str]) -> dict[tuple[str, ...], str]:
    """One command gives the list of files, then their patches in the same order."""
    if not paths:
        return {}
    said = git(
        "diff-tree", *_COMPARE, "-z", "--numstat", "-p", before, after, "--", *_literal(paths)
    )
    listing, _, text = said.partition("\0\0")
    # A file that has become a link has two parts, under one header.
    parts = groupby(re.split(r"\n(?=diff --git )", text), lambda part: part.partition("\n")[0])
    names = (paths for paths, _ in _counted(iter(listing.split("\0"))))
    patches = (printable("\n".join(same)) for _, same in parts)
    return dict(zip(names, patches, strict=True))


def _literal(paths: list[str]) -> list[str]:
    return [f":(top,literal){each}" for each in paths]


def bare_patch(git: Git, before: str, after: str, path: str) -> str | None:
    """With no context. None if git no longer has a commit."""
    reply = git.attempt("diff-tree", *_COMPARE, "-U0", before, after, "--", *_literal([path]))
    return reply.out if reply.code == 0 else None


def text_at(git: Git, commit: str, path: str) -> str | None:
    reply = git.attempt("cat-file", "blob", f"{commit}:{path}")
    return printable(reply.out).replace("\0", "\ufffd") if reply.code == 0 else None


def on_top_of(git: Git, seen: str, base: str) -> str:
    """`seen` with all that `base` has gained since, so that a diff from it leaves that out."""
    if git.holds(seen, base):
        return seen
    return git.attempt("merge-tree", "--write-tree", "--no-messages", seen, base).out.split()[0]


def diff_size(git: Git, before: str, after: str) -> tuple[int, int, int]:
    """Files, insertions and deletions."""
    lines = git("diff-tree", "-r", "-M", "--numstat", before, after).splitlines()
    counts = [[int(n) if n.isdigit() else 0 for n in line.split("\t")[:2]] for line in lines]
    return len(counts), sum(each[0] for each in counts), sum(each[1] for each in counts)
