"""An agent's worktree: collecting its work, and taking it down without losing any."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from timon_core.host import nested
from timon_core.host.git import Git, printable
from timon_core.host.jobs import Command
from timon_core.host.repository import Repository, update_submodules
from timon_core.rules import delivery
from timon_core.rules.confinement import Reach
from timon_core.rules.errors import Conflict, some

_MARKER = re.compile(rb"^(<{7,}|>{7,}) ", re.MULTILINE)
# Or the user's `git gc` would remove the folder that a confined agent has mounted.
_KEEP = "keep.lock"
_UNFINISHED = {"rebase-merge": "a rebase", "rebase-apply": "a rebase", "BISECT_START": "a bisect"}


class WorkFolder:
    def __init__(
        self, repository: Repository, folder: Path, branch: str, copied: Sequence[str]
    ) -> None:
        self.repository = repository
        self.folder = folder
        self.branch = branch
        self.copied = copied
        self._refs = Path("refs/heads", branch).parent

    @cached_property
    def git(self) -> Git:
        git, confinement = Git(self.folder), self.repository.confinement
        return git.within(confinement, self.reach()) if confinement else git

    def reach(self) -> Reach:
        """With all of `refs` an agent could move the base, so it gets its own branch's folder."""
        repository = self.repository
        repository.check_branches_confinable()
        if repository.has_reftable():
            return repository.reach_of(self.folder)
        refs, logs = repository.git_dir / self._refs, repository.git_dir / "logs" / self._refs
        for folder in (refs, logs):
            folder.mkdir(parents=True, exist_ok=True)
        if repository.confinement and not os.path.lexists(refs / _KEEP):
            (refs / _KEEP).touch()
        return repository.reach_of(self.folder) | Reach(writable=[refs.resolve(), logs.resolve()])

    def confine(self, command: Command) -> Command:
        confinement = self.repository.confinement
        return confinement.command(command, self.reach()) if confinement else command

    @property
    def cwd(self) -> Path:
        return self.folder / self.repository.prefix

    def exists(self) -> bool:
        return (self.folder / ".git").exists()

    def check_intact(self) -> None:
        if self.folder.exists() and not self.exists():
            raise Conflict(
                f"{self.folder} is no longer a git checkout.",
                "Take what you need from it, then delete the folder.",
            )

    def tip(self) -> str:
        return self.repository.git.tip(self.branch)

    def changes(self) -> list[str]:
        """Uncommitted paths, apart from the files that Timon copied in."""
        if not self.exists():
            return []
        flags = ("--porcelain", "--no-renames", "--untracked-files=all")
        changed = (line[3:] for line in self.git.paths("status", *flags))
        return [printable(path) for path in changed if path not in self.copied]

    def unlock(self) -> None:
        """Remove the locks that a killed git left. Only for when no process works here."""
        branch_lock = self.repository.git_dir / f"refs/heads/{self.branch}.lock"
        for lock in (*self.git.git_dir().glob("*.lock"), branch_lock):
            if lock.exists():  # With reftable, `refs/heads` is a file, and `unlink` would fail.
                lock.unlink(missing_ok=True)

    def return_to_branch(self) -> str | None:
        """Bring the agent's commits onto the branch, wherever HEAD is. Gives what prevents it."""
        git_dir = self.git.git_dir()
        for name, activity in _UNFINISHED.items():
            if (git_dir / name).exists():
                return f"The worktree was left in the middle of {activity}. Finish or abort it."
        if self.git.branch() == self.branch:
            return None
        head, tip = self.git.commit("HEAD"), self.git.find_tip(self.branch)
        if head is None:
            return f"The worktree was left on a branch with no commit. Return to {self.branch}."
        if tip is not None and not self.git.holds(head, tip):
            return (
                f"The worktree was left at {head[:10]}, which lacks commits of {self.branch}. "
                "Switch back to that branch and bring all of the work onto it."
            )
        self.git("update-ref", f"refs/heads/{self.branch}", head)
        self.git("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")
        return None

    def unresolved(self, conflicts: Sequence[str] = ()) -> list[str]:
        """Paths that still have markers, or a conflict without markers that nobody has decided."""
        unmerged = self.unmerged()
        marked = {path for path in {*unmerged, *conflicts} if self._has_markers(path)}
        # Editing the markers away decides a conflict, even where a sandbox forbids `git add`.
        decided = {path for path in unmerged if self._began_with_markers(path)}
        return sorted(marked | (set(unmerged) - decided))

    def unmerged(self) -> list[str]:
        return sorted(
            {line.partition("\t")[2] for line in self.git.paths("ls-files", "--unmerged")}
        )

    def _has_markers(self, path: str) -> bool:
        file = self.folder / path
        return file.is_file() and _MARKER.search(file.read_bytes()) is not None

    def _began_with_markers(self, path: str) -> bool:
        original = self.git.attempt("cat-file", "blob", f"AUTO_MERGE:{path}").out
        return _MARKER.search(original.encode(errors="replace")) is not None

    def out_of_reach(self) -> str | None:
        """Says what work here would be missing from a commit of everything."""
        if paths := nested.undeclared(self.git, self.repository.base):
            return delivery.nested_repository(paths)
        if paths := nested.stranded(self.git, self.repository.top):
            return delivery.work_in_submodule(paths)
        return None

    def stage(self) -> bool:
        """Stage all that is uncommitted, and say whether there is something to commit."""
        self._add_all({})
        staged = self.git.attempt("diff", "--cached", "--quiet").code != 0
        return staged or self.git.commit("MERGE_HEAD") is not None

    def _add_all(self, env: dict[str, str]) -> None:
        self._unstage_copied(env)
        # `git add` fails when told to leave out a file that it ignores anyway.
        others = self.git.paths("ls-files", "--others", "--exclude-standard")
        left_out = [f":(exclude,literal){path}" for path in others if path in self.copied]
        self.git("add", "--all", "--sparse", "--", ".", *left_out, env=env)

    def _unstage_copied(self, env: dict[str, str]) -> None:
        if self.copied:
            self.git("update-index", "--force-remove", "--", *self.copied, env=env)

    def leaked(self, commit: str) -> list[str]:
        """Copied files that are in a commit which the base does not have yet."""
        if not self.copied:
            return []
        span = f"refs/heads/{self.repository.base}..{commit}"
        flags = ("--format=", "--name-only", "--full-history", "-m", "--diff-filter=d")
        paths = [f":(literal){path}" for path in self.copied]
        found = self.repository.git.paths("log", *flags, "--no-show-signature", span, "--", *paths)
        return sorted({printable(path) for path in found})

    def merge_in(self, commit: str, name: str, *, conclude: bool) -> list[str]:
        """Merge `commit` into the branch. Gives the conflicts, and leaves them in progress."""
        reply = self.git.attempt(
            *("-c", f"branch.{self.branch}.mergeOptions=", "merge"),
            *(("--ff", "--commit") if conclude else ("--no-ff", "--no-commit")),
            *("--no-autostash", "--no-verify-signatures", "--no-log"),
            *("-m", f"Merge {name} into {self.branch}", commit),
            env=self.git.identity(),
        )
        conflicts = self.unmerged()
        if reply.code != 0 and not conflicts:
            raise self.git.failure("merge", reply)
        update_submodules(self.git, self.repository.top)
        return conflicts

    def is_only_merging(self, commit: str, other: str) -> bool:
        """Whether `other`, or an ancestor, is half merged into `commit`, and nothing else done."""
        incoming = self.git.commit("MERGE_HEAD")
        if incoming is None or {self.git.commit("HEAD"), self.tip()} != {commit}:
            return False
        as_git_left_it = self.git.attempt("rev-parse", "-q", "--verify", "AUTO_MERGE").out
        if not self.git.holds(other, incoming) or self.tree() != as_git_left_it:
            return False
        staged_since = ("--cached", "--name-only", "--diff-filter=u", as_git_left_it)
        return not self.git.paths("diff-index", *staged_since)

    def reset_to(self, commit: str, task_id: int) -> str | None:
        """Return to an approved commit. Whatever else is here is rescued first."""
        rescued = self.rescue(task_id, safe=commit)
        self.force_to(commit)
        return rescued

    def force_to(self, commit: str) -> None:
        """Drops whatever else git would track here."""
        self.git("checkout", "--quiet", "--force", "-B", self.branch, commit)
        self.git("clean", "--quiet", "-fd", *(f"--exclude=/{path}" for path in self.copied))

    def tree(self) -> str:
        """The folder as it stands. It takes no lock, so an agent may be working here."""
        with self._spare_index() as env:
            self._add_all(env)
            return self.git("write-tree", env=env)

    def overlay(self, tree: str, *, undecided: Sequence[str]) -> None:
        """Put this tree in the folder, and stage all of it but the conflicts still `undecided`."""
        with self._spare_index() as env:
            self.git("read-tree", "--reset", "-u", tree, env=env)
        left_out = (f":(exclude,literal){path}" for path in undecided)
        self.git("reset", "--quiet", tree, "--", ".", *left_out)

    @contextlib.contextmanager
    def _spare_index(self) -> Iterator[dict[str, str]]:
        git_dir = self.git.git_dir()
        with tempfile.TemporaryDirectory(dir=git_dir) as scratch:
            # A link is left for git to follow, since it may be confined and we are not.
            # The time goes along: by it, git knows which files to compare by content.
            shutil.copy2(git_dir / "index", f"{scratch}/index", follow_symlinks=False)
            yield {"GIT_INDEX_FILE": f"{scratch}/index"}

    def rescue(self, task_id: int, *, safe: str) -> str | None:
        """Save all that git would track and `safe` lacks. Gives the ref, if one was needed."""
        git = self.repository.git

        def is_safe(commit: str) -> bool:
            return git.holds(safe, commit) or self.repository.in_base(commit)

        commits = [git.find_tip(self.branch)]
        commits += [self._snapshot() if self.exists() else self._last_head()]
        unsaved = [each for each in dict.fromkeys(commits) if each and not is_safe(each)]
        if not unsaved:
            return None
        saved = unsaved[-1]
        if not git.holds(saved, unsaved[0]):
            saved = self._commit(f"{saved}^{{tree}}", saved, unsaved[0])
        ref = f"refs/timon/rescue/{task_id}/{saved[:10]}"
        git("update-ref", ref, saved)
        return ref

    def _last_head(self) -> str | None:
        """Git remembers where a deleted worktree stood, which may be on no branch."""
        lines = self.repository.git("worktree", "list", "--porcelain", "-z").split("\0")
        head = dict(pairwise(lines)).get(f"worktree {self.folder}", "").removeprefix("HEAD ")
        return self.repository.git.commit(head) if head else None

    def _snapshot(self) -> str:
        """A commit of the folder as it stands, on top of HEAD and of what is only staged."""
        head = self.git("rev-parse", "HEAD")
        if not self.changes():
            return head
        with self._spare_index() as env:
            self._unstage_copied(env)
            staged = self.git.attempt("write-tree", env=env).out
            self._add_all(env)
            tree = self.git("write-tree", env=env)
        if staged and staged not in (tree, self.git("rev-parse", "HEAD^{tree}")):
            head = self._commit(staged, head)
        return self._commit(tree, head)

    def _commit(self, tree: str, *parents: str) -> str:
        message = f"Rescue what was left on {self.branch}"
        git = self.repository.git
        return git.commit_tree(tree, parents, message, env=git.identity())

    def remove(self, task_id: int, *, with_branch: bool, landed: str | None = None) -> str | None:
        """Take the folder down, having rescued what would be lost. Gives the rescue's ref.

        The work of `landed` is in the base as a squash or a rebase, so it needs no rescue.
        """
        self.check_intact()
        if self.exists() and (inner := nested.unsaved(self.git, self.repository.top)):
            raise Conflict(
                f"{self.folder} holds repositories with work of their own: {some(inner)}.",
                "Save that work elsewhere, then delete those folders.",
            )
        kept = self.repository.base if with_branch else self.branch
        rescued = self.rescue(task_id, safe=landed or f"refs/heads/{kept}")
        with self.repository.exclusive() as git:
            self.repository.drop_worktree(git, self.folder)
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                (self.repository.git_dir / self._refs / _KEEP).unlink()
            if with_branch and git.find_tip(self.branch):
                git("branch", "--quiet", "-D", self.branch)
        return rescued
