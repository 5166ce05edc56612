"""Reading a task's change from git, and putting it before the guards."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import evolve

from timon_core.host.delivery.git.blobs import Blobs, Edit, Tree, TreeEntry, blobs_of
from timon_core.host.delivery.git.commands import printable
from timon_core.host.delivery.git.repository import Repository
from timon_core.rules.delivery.guards import (
    changed_check,
    conflict_markers,
    credentials,
    dropped_sides,
    ignored_files,
    large_files,
    protected_paths,
    weakened_tests,
)
from timon_core.rules.delivery.guards.change import Change, Files, NewFile
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.delivery.guards.policy import Policy
from timon_core.rules.team.redaction import Scrubber, distinctive

Parents = Mapping[str, Sequence[str]]  # Of each commit that the base lacks.


def flags_of(repository: Repository, since: str, commit: str, policy: Policy) -> list[Flag]:
    """What the guards find in `commit`. `since` is its merge base; both are object ids."""
    with blobs_of(repository.git) as blobs:
        rows = blobs.run("rev-list", "--parents", commit, f"^{since}", "--").out.splitlines()
        parents = {id: rest for id, *rest in map(str.split, rows)}
        landing = list(parents) if policy.every_commit else []
        net = blobs.between(since, commit)
        # A lone commit on the base is the net change.
        steps = [[id, *parents[id]] for id in landing] if len(landing) > 1 else []
        earlier = blobs.edits(steps) if steps else []
        base = blobs.entries(since)
        tip = _edited(base, net)
        change = Change(Tree(blobs, base), Tree(blobs, tip), [edit.path for edit in net])
        new = _new_files(blobs, base, tip, [net, *earlier])
        every_commit = policy.every_commit
        trees = (change.before, change.after)
        was, now = (changed_check.follow(files, change.before, policy) for files in trees)
        flags = [
            *conflict_markers.flags(_decrypted(blobs, change, net)),
            *_credentials(blobs, since, [net, *earlier], landing, policy),
            *large_files.flags(new, every_commit=every_commit),
            *ignored_files.flags(change, new, _excluded(repository), every_commit=every_commit),
            *changed_check.flags(change, was, now),
            *weakened_tests.flags(change, was.selections),
            *protected_paths.flags(change.paths, policy, _hooks_folder(repository)),
        ]
        for merge in _merges(blobs, parents, commit):
            flags += dropped_sides.flags(merge)
    scrub = Scrubber(distinctive(policy.secrets.values()))  # Messages quote names from the change.
    return [
        evolve(
            flag, message=scrub(printable(flag.message)), paths=tuple(map(printable, flag.paths))
        )
        for flag in flags
    ]


def _edited(entries: Mapping[str, TreeEntry], edits: Sequence[Edit]) -> dict[str, TreeEntry]:
    result = {**entries, **{edit.path: edit.after for edit in edits}}
    return {path: entry for path, entry in result.items() if entry}


def _decrypted(blobs: Blobs, change: Change, edits: Sequence[Edit]) -> Change:
    """With git-crypt's files in plain text. A key is at home there, but a marker is not."""

    def plain(files: Files, entries: Mapping[str, TreeEntry | None]) -> dict[str, str]:
        texts = {path: files[path] for path, entry in entries.items() if entry}
        for path, entry in entries.items():
            if entry and texts[path].startswith("\0GITCRYPT"):
                read = ("--filters", f"--path={path}", entry.id)
                texts[path] = blobs.run("cat-file", *read, highest=128).out
        return texts

    if not any(change.after.get(path, "").startswith("\0GITCRYPT") for path in change.paths):
        return change
    before = plain(change.before, {edit.path: edit.before for edit in edits})
    return Change(before, plain(change.after, {e.path: e.after for e in edits}), change.paths)


def _new_files(
    blobs: Blobs,
    base: Mapping[str, TreeEntry],
    tip: Mapping[str, TreeEntry],
    steps: Sequence[Sequence[Edit]],
) -> list[NewFile]:
    moved = {entry.id for path, entry in base.items() if path not in tip}
    added = {(e.path, e.after): None for step in steps for e in step if e.path not in base}
    return [
        NewFile(path=path, size=blobs.size(entry), at_tip=tip.get(path) == entry)
        for path, entry in added
        if entry and entry.id not in moved
    ]


def _credentials(
    blobs: Blobs,
    since: str,
    steps: Sequence[Sequence[Edit]],
    landing: Sequence[str],
    policy: Policy,
) -> list[Flag]:
    """The first of `steps` is the net change."""

    def scan(edits: Sequence[Edit]) -> list[credentials.Credential]:
        before = Tree(blobs, {edit.path: edit.before for edit in edits if edit.before})
        after = Tree(blobs, {edit.path: edit.after for edit in edits if edit.after})
        return credentials.in_change(Change(before, after, list(after)), policy.secrets)

    at_tip, scanned = scan(steps[0]), set(steps[0])
    earlier = [each for step in steps[1:] for each in scan([e for e in step if e not in scanned])]
    for id in landing:
        earlier += credentials.in_text(
            credentials.MESSAGE, blobs.commit(id).message, policy.secrets
        )
    texts = {each.text for each in (*at_tip, *earlier)}
    if not texts:
        return []
    # On the standard input, because anyone can read a command line.
    search = ("-F", "--text", "-h", "--no-color", "--no-textconv", "-f", "-", since, "--")
    lines = blobs.run("grep", *search, stdin="\n".join(texts), highest=1).out
    in_base = {text for text in texts if text in lines}
    return credentials.flags(at_tip, earlier, in_base, every_commit=policy.every_commit)


def _excluded(repository: Repository) -> str:
    file = repository.git_dir / "info/exclude"
    return os.fsdecode(file.read_bytes()) if file.is_file() else ""


def _hooks_folder(repository: Repository) -> str | None:
    values = repository.git.paths("config", "--type=path", "--get-all", "core.hooksPath")
    setting = next((value for value in reversed(values) if value != os.devnull), "")  # Not our own.
    top = repository.top.resolve()
    folder = Path(top, setting).resolve()
    return str(folder.relative_to(top)) if setting and folder.is_relative_to(top) else None


def _merges(blobs: Blobs, parents: Parents, tip: str) -> Iterator[dropped_sides.Merge]:
    """Those that are not what git makes by itself."""
    for id, ids in parents.items():
        for second in ids[1:]:
            sides = (ids[0], second)
            options = (
                "--write-tree",
                "--allow-unrelated-histories",
                "--no-messages",
                "--name-only",
            )
            reply = blobs.run("merge-tree", *options, "-z", *sides, highest=1)
            automatic, *conflicts = reply.out.rstrip("\0").split("\0")
            if reply.code == 0 and automatic == blobs.commit(id).tree:
                continue
            paths = {e.path for end in {id, tip} for e in blobs.between(automatic, end)}
            yield dropped_sides.Merge(
                commit=id,
                names=_names(sides, parents),
                files=list(_versions(blobs, sides, id, tip, {*paths, *conflicts})),
            )


def _names(sides: tuple[str, str], parents: Parents) -> tuple[str, str]:
    first, second = sides
    if first in parents and second in parents:
        return f"the branch at {first[:10]}", f"the branch at {second[:10]}"
    return ("the task" if first in parents else "the base"), (
        "the task" if second in parents else "the base"
    )


def _versions(
    blobs: Blobs, sides: tuple[str, str], merge: str, tip: str, paths: set[str]
) -> Iterator[dropped_sides.Versions]:
    """Each of `paths`, followed through the renamings of either side."""
    fork = blobs.run("merge-base", *sides, highest=1).out.strip()
    fork = fork or blobs.run("hash-object", "-t", "tree", "--stdin").out.strip()
    ancestor, merged, final = map(blobs.entries, (fork, merge, tip))
    left, right = ({e.old_path: e for e in blobs.between(fork, side, "-M")} for side in sides)
    renamed = {e.path for e in (*left.values(), *right.values()) if e.path != e.old_path}

    def text(entry: TreeEntry | None) -> str | None:
        return blobs.text(entry) if entry else None

    for old in sorted({*left, *right, *(paths - renamed)}):
        unchanged = Edit(old, ancestor.get(old), ancestor.get(old), old)
        first, second = left.get(old, unchanged), right.get(old, unchanged)
        names = sorted({first.path, second.path, old}, key=lambda name: name == old)
        if paths.intersection(names):
            yield dropped_sides.Versions(
                path=next((name for name in names if name in final), names[0]),
                ancestor=text(ancestor.get(old)),
                sides=(text(first.after), text(second.after)),
                merged=text(next((merged[name] for name in names if name in merged), None)),
                final=text(next((final[name] for name in names if name in final), None)),
            )
