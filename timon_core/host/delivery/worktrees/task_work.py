"""Which of a worktree's changes and commits are its task's work.

Three kinds of change are not: files that Timon copied in, what the set-up did, and files that git
only takes for modified.
"""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from timon_core.host.delivery.git import staging
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.git.staging import Change, Env
from timon_core.host.delivery.worktrees import unedited_files
from timon_core.host.delivery.worktrees.commit_rewriting import (
    Commit,
    commits_of,
    rewrite,
    unsigned,
)
from timon_core.host.delivery.worktrees.notes import Notes
from timon_core.host.delivery.worktrees.set_up_files import Made, SetUpFiles, correction
from timon_core.rules.delivery.rescue import ancestry
from timon_core.rules.delivery.set_up_files import Replaced


class OwnWork:
    def __init__(
        self, repository: Repository, git: Git, branch: str, copied: Sequence[str], notes: Notes
    ) -> None:
        self._repository = repository
        self._git = git
        self._ref = f"refs/heads/{branch}"
        self._copied = copied
        self._notes = notes
        self._set_up = SetUpFiles(notes)

    def _commits(self) -> list[Commit]:
        self._repository.restore_history()
        return commits_of(self._repository, [self._ref], beyond=self._repository.base_refs())

    def _set_up_changes(self, changes: Sequence[Change]) -> dict[str, str]:
        """Each with the version that a commit should have instead."""
        present = self._set_up.present(self._git, changes)
        has_moved = any(change.head != replaced.version for change, _, replaced in present)
        correct = correction(self._set_up.made(), self._commits() if has_moved else [])
        return {
            change.path: correct(change.path.removesuffix("/"), version, [change.head])
            for change, version, _ in present
        }

    def _not_work(self, changes: Sequence[Change]) -> dict[str, str]:
        found = self._set_up_changes(changes)
        found |= {each.path: "" for each in changes if each.path in self._copied}
        same = set(unedited_files.among(self._git, [c for c in changes if c.path not in found]))
        return found | {each.path: each.staged for each in changes if each.path in same}

    def changes(self) -> list[str]:
        changes = [each for each in staging.status(self._git) if each.path not in self._copied]
        instead = self._not_work(changes)
        return [each.path for each in changes if instead.get(each.path) != each.head]

    def unstage_copied(self, env: Env = None) -> None:
        staging.put(self._git, dict.fromkeys(self._copied, ""), env)

    def add(self, env: Env = None, *, unstaged: bool = True) -> None:
        """As `git add --all`, for the task's work alone. The rest is unstaged."""
        self.unstage_copied(env)
        changes = staging.status(self._git, "--ignore-submodules=dirty", env=env)
        instead = self._not_work(changes)
        self._stage_instead(changes, instead, env)
        if unstaged:
            work = [each for each in changes if each.unstaged and each.path not in instead]
            staging.add(self._git, work, env=env)

    def _stage_instead(self, changes: Sequence[Change], instead: dict[str, str], env: Env) -> None:
        wrong = [
            each.path for each in changes if instead.get(each.path, each.staged) != each.staged
        ]
        staging.put(self._git, {path: instead[path] for path in wrong}, env)

    def settle(self) -> None:
        unedited_files.settle(
            self._git, staging.status(self._git, "-uno", "--ignore-submodules=all")
        )

    def make_way_for(self, commit: str) -> None:
        """Take back those of the set-up's changes that would stop a merge of `commit`."""
        git = self._git
        changes = staging.status(git) if self._set_up.made() else []
        if instead := self._set_up_changes(changes):
            self._stage_instead(changes, instead, None)
            touched = set(git.changed("HEAD", commit))
            folders = {folder for path in touched for folder in _folders_of(path)}
            in_the_way = [
                path
                for path in instead
                if not path.endswith("/")
                and (path in folders or not touched.isdisjoint([path, *_folders_of(path)]))
            ]
            self._set_up.undone |= bool(in_the_way)
            for path in in_the_way:
                if not instead[path]:
                    (git.folder / path).unlink(missing_ok=True)
            tracked = [path for path in in_the_way if instead[path]]
            git.paths("checkout-index", "--force", "--index", "--stdin", given=tracked)
        self.settle()

    def clean(self) -> None:
        """Delete the untracked files, apart from those that are no work."""
        git = self._git
        changes = staging.status(git) if self._set_up.made() else []
        spared = [each for each, _, _ in self._set_up.present(git, changes) if each.path[-1] != "/"]
        with staging.spare_index(git) as env:
            staging.add(git, spared, "--info-only", env=env)
            git("clean", "--quiet", "-fd", *(f"--exclude=/{p}" for p in self._copied), env=env)

    def accept(self, commit: str) -> None:
        """Others may know this commit by its id, so neither it nor its history is rewritten."""
        self._notes.add("accepted", commit)

    def purge(self) -> None:
        """Make the branch's new commits again, signed and without what is no work."""
        repository, commits = self._repository, self._commits()
        accepted = ancestry({c.id: c.parents for c in commits}, self._notes.read("accepted", []))
        fresh = [commit for commit in commits if commit.id not in accepted]
        if not fresh:
            return
        made, tip = self._set_up.made(), fresh[-1].id
        for path, (before, after) in self._only_converted(fresh).items():
            made.setdefault(path, {})[after] = Replaced(before)
        paths = _committed(made, fresh)
        flags = repository.signing() if paths or repository.confinement else []
        # No key is inside the wall, so what was committed there is signed here.
        again = unsigned(repository, fresh) if flags and repository.confinement else []
        if paths or again:
            new = rewrite(repository, fresh, paths, correction(made, commits), *flags, again=again)
            if tip in new:
                self._notes.add("purged", tip)
                reason = f"timon: {'leave out what is not work' if paths else 'sign'}"
                self._git("update-ref", "-m", reason, self._ref, new[tip], tip)
                self._follow(tip, new[tip], paths)
                tip = new[tip]
        self.accept(tip)

    def _only_converted(self, commits: Sequence[Commit]) -> dict[str, tuple[str, str]]:
        """The committed changes to files that are still as they were checked out."""
        git = self._git
        last = {path: change for commit in commits for path, change in commit.changes.items()}
        if any(PurePosixPath(path).name == ".gitattributes" for path in last):
            return {}  # Converting files may well be the task.
        suspects = {
            path: before
            for path, (before, after) in last.items()
            if before[:6] == after[:6] and not unedited_files.is_stored_as(git.folder / path, after)
        }
        found = staging.in_folder(
            git, [Change(path) for path in unedited_files.matching(git, suspects)]
        )
        return {path: last[path] for path, version in found.items() if version == last[path][1]}

    def _follow(self, old: str, new: str, paths: Collection[str]) -> None:
        """Bring the index along, where the agent has staged nothing newer."""
        git, staged = self._git, staging.staged(self._git)
        before, after = (staging.in_commit(git, commit, paths) for commit in (old, new))
        staging.put(git, {p: after[p] for p in paths if staged.get(p, "") == before[p]})
        self.settle()


def for_keeping(
    repository: Repository, commits: Sequence[Commit], copied: Collection[str], notes: Notes
) -> dict[str, str]:
    """New ids for commits that are to be rescued, without the copied files and the set-up's."""
    made = SetUpFiles(notes).made()
    correct = correction(made, commits)
    private = {path for commit in commits for path in commit.changes if path in copied}

    def without(path: str, version: str, parents: Sequence[str]) -> str:
        # The first parent only: the third of a stash's commit lacks every tracked file.
        return parents[0] if path in private else correct(path, version, parents[:1])

    paths = private | _committed(made, commits)
    return rewrite(repository, commits, paths, without) if paths else {}


def _committed(made: Made, commits: Sequence[Commit]) -> set[str]:
    changes = (change for commit in commits for change in commit.changes.items())
    return {path for path, (_, after) in changes if after in made.get(path, ())}


def _folders_of(path: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(path).parents[:-1]]
