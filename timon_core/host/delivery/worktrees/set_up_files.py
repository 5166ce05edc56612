"""The record of what a worktree's set-up changed, by which it is kept out of the task's work."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from timon_core.host.delivery.checks.linked_workspaces import links_since, remove_links
from timon_core.host.delivery.git import staging
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.staging import Change
from timon_core.host.delivery.worktrees.commit_rewriting import Commit, Correction
from timon_core.host.delivery.worktrees.notes import Notes
from timon_core.rules.delivery import set_up_files
from timon_core.rules.delivery.set_up_files import Replaced

# For each path, the versions that a set-up gave it, with what each replaced.
Made = dict[str, dict[str, Replaced]]


class SetUpFiles:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    def made(self) -> Made:
        return {
            path: {version: Replaced(*replaced) for version, replaced in versions.items()}
            for path, versions in self._notes.read("made", {}).items()
        }

    def begin(self, git: Git, copied: Collection[str]) -> None:
        """Call it before the set-up starts. One that was cut off counts as part of the next."""
        if self._notes.read("before") is None:
            # `ln -s`, run again, would fail or write in the folder at the old link's end.
            remove_links(git, self._notes.read("links", []))
            changes = [each for each in staging.status(git) if each.path not in copied]
            found = _versions(git, changes)
            files = {
                each.path: [found[each.path], None if each.unstaged else each.staged]
                for each in changes
            }
            self._notes.write("before", {"at": self._notes.now(), "files": files})

    def begin_untouched(self) -> None:
        """As `begin`, where nothing has been changed yet. What comes may be of any age."""
        now = self._notes.now()
        self._notes.add("runs", [0, now])
        self._notes.write("before", {"at": now, "files": {}})

    def note_links(self, git: Git) -> None:
        """Call it once the set-up has ended, and before its links are redirected."""
        if before := self._notes.read("before"):
            self._notes.add("links", *links_since(git, before["at"]))

    def finish(self, git: Git, copied: Collection[str]) -> None:
        """Record what has changed since `begin`. It does nothing a second time."""
        if (before := self._notes.read("before")) is None:
            return
        changes = [c for c in staging.status(git) if c.path not in copied and not c.unmerged]
        made, found = self.made(), _versions(git, changes)
        for change in changes:
            path, version = change.path.removesuffix("/"), found[change.path]
            was, staged = before["files"].get(change.path, (change.head, change.head))
            replaced = made.get(path, {}).get(was) if was != change.head else None
            if replaced is None and staged is not None:
                replaced = Replaced(staged, was_committed=staged == change.head)
            # With nothing to go back to, it wrote over an agent's edit: the file stays work.
            if replaced and version != was:
                made.setdefault(path, {})[version] = replaced
        self._notes.write("made", made)
        self._notes.add("runs", [before["at"], self._notes.now()])
        self._notes.forget("before")

    def abandon(self) -> None:
        """The folder in which it began is gone."""
        self._notes.forget("before")

    @property
    def undone(self) -> bool:
        """Whether Timon has taken some of its changes back, so that it should run again."""
        return bool(self._notes.read("undone"))

    @undone.setter
    def undone(self, value: bool) -> None:
        if value != self.undone:
            self._notes.write("undone", value)

    def present(self, git: Git, changes: Sequence[Change]) -> list[tuple[Change, str, Replaced]]:
        """The changes that are still as the set-up left them, with their versions."""
        made = self.made()
        suspects = [c for c in changes if c.path.removesuffix("/") in made and not c.unmerged]
        found = _versions(git, suspects)
        return [
            (change, found[change.path], replaced)
            for change in suspects
            if (replaced := made[change.path.removesuffix("/")].get(found[change.path]))
        ]

    def is_its_repository(self, git: Git, path: str) -> bool:
        """Whether the set-up cloned this nested repository, and nobody has worked in it."""
        versions = self.made().get(path)
        return versions is not None and _repository_version(git, path) in versions

    def wrote(self, files: Collection[Path]) -> set[Path]:
        """Which of these ignored files are the set-up's."""
        runs = self._notes.read("runs", [])
        times = {file: file.lstat() for file in files}
        return {
            file
            for file, about in times.items()
            if set_up_files.wrote(runs, modified=about.st_mtime_ns, changed=about.st_ctime_ns)
        }


def correction(made: Mapping[str, Mapping[str, Replaced]], own: Sequence[Commit]) -> Correction:
    """`own` are the commits of the task."""
    committed: dict[str, set[str]] = {}
    for commit in own:
        for path, (_, after) in commit.changes.items() if len(commit.parents) < 2 else ():
            committed.setdefault(path, set()).add(after)
    return lambda path, version, parents: set_up_files.as_meant(
        version, made.get(path, {}).get(version), parents, committed.get(path, ())
    )


def _versions(git: Git, changes: Sequence[Change]) -> dict[str, str]:
    nested = [each.path for each in changes if each.path.endswith("/")]
    files = staging.in_folder(git, [each for each in changes if not each.path.endswith("/")])
    return files | {path: _repository_version(git, path) for path in nested}


def _repository_version(git: Git, path: str) -> str:
    inner = git.at(git.folder / path)
    if not (inner.folder / ".git").exists():
        return "no repository"
    edits = inner.attempt("status", "--porcelain").out
    link = f"160000 {inner.commit('HEAD')}"
    return f"{link} {zlib.crc32(ascii(edits).encode())}" if edits else link
